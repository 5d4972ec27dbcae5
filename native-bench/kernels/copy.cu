// The ceiling for any kernel that reads and writes each byte once.
extern "C" __global__ void copy(uint4* output, const uint4* input, unsigned long long count) {
    unsigned long long index = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        output[index] = input[index];
    }
}
