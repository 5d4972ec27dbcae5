// Puts shaders through one of Mesa's compilers, each in a process of its own, so that one that stalls can be stopped.

import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { ROOT } from '../../scripts/lib/shell.js';
import { SHADERS_FOLDER } from './builds.js';
import { onPretendedGpu } from './mesa.js';

/**
 * @typedef {object} Compiled
 * @property {'compiled' | 'stalled' | 'failed'} outcome
 * @property {import('./compilers.js').Figures} figures Empty unless it compiled.
 * @property {string} log The path of all that the compiler printed. The shader lies beside it.
 */

export const CPU_SECONDS = 10;

/**
 * @param {import('./compilers.js').Compiler} compiler
 * @param {{ kernel: string, code: string }} shader
 * @returns {Promise<Compiled>}
 */
async function compile(compiler, { kernel, code }) {
  const hash = createHash('sha256').update(code).digest('hex').slice(0, 8);
  const path = join(SHADERS_FOLDER, `${compiler.vendor}-${kernel.replace(/\W/g, '-')}-${hash}`);
  const log = relative(ROOT, `${path}.txt`);
  writeFileSync(`${path}.wgsl`, code);

  const { command, env } = onPretendedGpu(compiler, [process.execPath, 'bench/shaders/compile-one.js', `${path}.wgsl`]);
  // The lower limit sends SIGXCPU, which tells a stall from any other death.
  const limits = [`--cpu=${CPU_SECONDS}:${CPU_SECONDS + 1}`, '--core=0'];
  // Drivers print to both streams, and one file keeps their lines in order.
  const file = openSync(`${path}.txt`, 'w');
  const child = spawn('prlimit', [...limits, ...command], {
    cwd: ROOT,
    env: { ...process.env, ...env, ...compiler.env },
    stdio: ['ignore', file, file],
  });
  const [, signal] = await once(child, 'exit').finally(() => closeSync(file));

  // Opening the device may compile shaders of the driver's own, which come before this line.
  const [, printed = ''] = readFileSync(`${path}.txt`, 'utf8').split(/^Compiling$/m);
  const [, milliseconds] = printed.match(/^Compiled in (\d+) ms$/m) ?? [];
  if (milliseconds === undefined) return { outcome: signal === 'SIGXCPU' ? 'stalled' : 'failed', figures: {}, log };
  return { outcome: 'compiled', figures: { compileMs: Number(milliseconds), ...compiler.read(printed) }, log };
}

/**
 * Compiles each distinct text once, with a process for each core.
 * @template {{ kernel: string, code: string }} Shader
 * @param {import('./compilers.js').Compiler} compiler
 * @param {Shader[][]} shadersOfBuilds
 * @returns {Promise<(Shader & Compiled)[][]>}
 */
export async function compileAll(compiler, shadersOfBuilds) {
  const distinct = new Map(shadersOfBuilds.flat().map((shader) => [shader.code, shader]));
  console.error(`Compiling ${distinct.size} shaders for ${compiler.gpu}`);
  const [waiting, results] = [distinct.values(), new Map()];
  const takeTurns = async () => {
    for (const shader of waiting) results.set(shader.code, await compile(compiler, shader));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, takeTurns));
  return shadersOfBuilds.map((shaders) => shaders.map((shader) => ({ ...shader, ...results.get(shader.code) })));
}
