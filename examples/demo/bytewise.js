import { createContext } from 'primeshade';

const gpu = await createContext();
const integers = gpu.bytewise(); // mod secp256k1's p

// Numbers of 32 big-endian bytes each.
const F = gpu.field('secp256k1.fp', { endian: 'big' });
const [a, b] = [F.encode([9n]), F.encode([4n])];

console.log(F.decode(await integers.add(a, b))); // [13n]
console.log(F.decode(await integers.sub(a, b))); // [5n]
console.log(F.decode(await integers.addMod(a, b))); // [13n]
console.log(F.decode(await integers.subMod(a, b))); // [5n]
console.log(F.decode(await integers.mulOperandScanning(a, b))); // [0n, 36n]
console.log(F.decode(await integers.mulProductScanning(a, b))); // [0n, 36n]
console.log(F.decode(await integers.montgomeryMul(a, b)).map((x) => (x << 256n) % F.modulus)); // [36n]
console.log(F.decode(await integers.addChain(a, b))); // [(13n * (3n * 2n ** 1000n - 2n)) % F.modulus]
