// Each GPU, how to choose Mesa's compiler for it, and how to read figures from what that prints.
// The figures count a shader's text. They do not know how many times a loop goes round.

/** @typedef {Record<string, number>} Figures */

/**
 * @typedef {object} Compiler
 * @property {string} gpu
 * @property {string} vendor As WebGPU gives it.
 * @property {string} architecture Likewise.
 * @property {string} driver
 * @property {string} shim
 * @property {Record<string, string>} env Chooses the GPU, and has the driver print its code.
 * @property {(printed: string) => Figures} read
 */

/** RDNA 2 runs compute shaders in waves of this many threads, and its compiler gives the scratch of a whole wave. */
const AMD_WAVE_THREADS = 64;

/** @type {(text: string, pattern: RegExp) => number} */
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

/**
 * The number in the last match. A missing one is an error, since a zero would pass for good news.
 * @param {string} text
 * @param {RegExp} pattern
 */
function stated(text, pattern) {
  const match = [...text.matchAll(pattern)].at(-1);
  if (!match) throw new Error(`the compiler printed nothing like ${pattern}`);
  return Number(match[1]);
}

/** @type {Compiler} */
export const AMD = {
  gpu: 'AMD RDNA 2',
  vendor: 'amd',
  architecture: 'rdna-2',
  driver: 'radeon',
  shim: 'amdgpu',
  env: { AMDGPU_GPU_ID: 'vangogh', RADV_DEBUG: 'cs,asm,shaderstats,nocache' },
  read: (printed) => ({
    valuInstructions: stated(printed, /^VALU: (\d+)/gm),
    estimatedCycles: stated(printed, /^Inverse Throughput: (\d+)/gm),
    quarterRateMultiplies: count(printed, /^\s+v_(mul_lo_u32|mul_hi_[iu]32|mad_[iu]64_[iu]32)\b/gm),
    fullRateMultiplies: count(printed, /^\s+v_(mul|mad)_[iu]32_[iu](16|24)/gm),
    registers: stated(printed, /^VGPRs: (\d+)/gm),
    scratchBytes: stated(printed, /^Scratch size: (\d+)/gm) / AMD_WAVE_THREADS,
  }),
};

/** @type {Compiler} */
export const QUALCOMM = {
  gpu: 'Qualcomm Adreno 740',
  vendor: 'qualcomm',
  architecture: 'adreno-7xx',
  driver: 'freedreno',
  shim: 'freedreno',
  env: { FD_GPU_ID: '740', IR3_SHADER_DEBUG: 'cs,nocache' },
  read: (printed) => ({
    instructions: stated(printed, /(\d+) instr,/g),
    // Adreno has no 32-bit multiplier, and builds such a product in up to three of these steps.
    stepsOf32BitMultiplies: count(printed, /\b(mull\.u|madsh\.m16)\b/g),
    multipliesOf24Bits: count(printed, /\b(mul|mad)\.[su]24\b/g),
    scratchAccesses: count(printed, /\b(ldp|stp)\./g),
  }),
};

/** @type {Compiler} */
export const APPLE = {
  gpu: 'Apple M1',
  vendor: 'apple',
  architecture: 'metal-3',
  driver: 'asahi',
  shim: 'asahi',
  env: { AGX_MESA_DEBUG: 'shaderdb' },
  read: (printed) => ({
    instructions: stated(printed, /(\d+) instrs,/g),
    // The compiler counts halves of 32-bit registers.
    registers: Math.ceil(stated(printed, /(\d+) gprs,/g) / 2),
    scratchBytes: stated(printed, /(\d+) scratch,/g),
  }),
};

export const COMPILERS = [AMD, QUALCOMM, APPLE];
