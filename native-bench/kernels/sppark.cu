// A C interface to sppark for one field, FIELD. Each function gives a CUDA error code.

#include <cassert>
#include <cooperative_groups.h>
#include <iostream>

#ifdef FEATURE_BN254
#include <ff/alt_bn128.hpp>

#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>
typedef jacobian_t<fp_t> point_t;
typedef xyzz_t<fp_t> bucket_t;
typedef bucket_t::affine_t affine_t;
typedef fr_t scalar_t;
#include <msm/pippenger.cuh>
#elif defined(FEATURE_BABY_BEAR)
#include <ff/baby_bear.hpp>
#else
#include <ff/goldilocks.hpp>
#endif

#include <util/exception.cuh>
#include <util/gpu_t.cuh>
#include <util/rusterror.h>

#define JOINED(left, right) left##_##right
#define NAMED(field, name) JOINED(field, name)

// sppark's transform has the same names in every field, so each copy gets a namespace.
namespace NAMED(FIELD, transform) {
#include <ntt/ntt.cuh>
}

#ifndef __CUDA_ARCH__
using NAMED(FIELD, transform)::NTT;

extern "C" int NAMED(FIELD, ntt)(int device, fr_t* values, uint32_t log_size, uint32_t runs) {
    try {
        const gpu_t& gpu = select_gpu(device);
        for (uint32_t run = 0; run < runs; run++) {
            NTT::Base_dev_ptr(gpu, values, log_size, NTT::InputOutputOrder::NN, NTT::Direction::forward,
                              NTT::Type::standard);
        }
        gpu.sync();
        return 0;
    } catch (const cuda_error& error) {
        return error.code();
    }
}
#endif

#ifdef FEATURE_BN254
// From host memory, with Montgomery coordinates and plain scalars. The sum is Jacobian.
extern "C" int bn254_msm(int device, point_t* sum, const affine_t* points, const scalar_t* scalars, size_t count) {
#ifndef __CUDA_ARCH__
    try {
        msm_t<bucket_t, point_t, affine_t, scalar_t> msm{nullptr, count, sizeof(affine_t), device};
        return msm.invoke(*sum, points, count, scalars, false).code;
    } catch (const cuda_error& error) {
        return error.code();
    }
#else
    return 0;
#endif
}
#endif
