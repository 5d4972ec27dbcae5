#!/usr/bin/env node
/// <reference types="node" />

// The `primeshade` command: its subcommands and their arguments. Those that snarkjs has too take its default file names.

import { readFileSync } from 'node:fs';
import { Command } from './command/libraries.js';
import { messageOf } from './errors.js';

const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const program = new Command('primeshade')
  .description('Zero-knowledge proofs on the GPU, and tools that make their files smaller and faster')
  .version(version)
  .showHelpAfterError('Add --help to see the arguments.');

// Each subcommand imports only the wasm that it needs.
const proofs = () => import('./command/groth16.js');

program
  .command('pack')
  .description('write a packed key, which is less than half of a gzipped .zkey; needs no GPU')
  .usage('<circuit.zkey...> <circuit.pkey>')
  .argument('<files...>', "the key, or its parts in order, or ZK Email's .zkeyb to .zkeyk; and then the file to write")
  .action(async (files: string[]) => (await import('./command/pack.js')).pack(files));

program
  .command('optimize')
  .description('write a circuit that computes the same witness many times as fast; needs no GPU')
  .argument('<circuit.wasm>', 'the circuit, as circom wrote it')
  .argument('<fast.wasm>', 'the file to write')
  .option('--check <input.json>', 'also run both on these inputs, compare the witnesses and print the times')
  .action(async (source: string, target: string, { check }: { check?: string }) =>
    (await import('./command/optimize.js')).optimize(source, target, check),
  );

program
  .command('doctor')
  .description('show the GPU and run its self-tests, or say what to install')
  .action(async () => (await import('./command/doctor.js')).doctor());

program
  .command('wtns')
  .description("compute a circuit's witness")
  .command('calculate')
  .description('run a circuit on its inputs, and write the witness; needs no GPU')
  .argument('[wasm]', "the circuit's wasm", 'circuit.wasm')
  .argument('[input]', 'its inputs', 'input.json')
  .argument('[witness]', 'the file to write', 'witness.wtns')
  .action(async (wasm: string, input: string, witness: string) => (await proofs()).calculate(wasm, input, witness));

const groth16 = program.command('groth16').description('make and check Groth16 proofs');

const KEY = ['[key]', 'a .zkey or a packed key', 'circuit_final.zkey'] as const;
const PROOF = ['[proof]', 'the file for the proof', 'proof.json'] as const;
const PUBLIC = ['[public]', 'the file for the public signals', 'public.json'] as const;

groth16
  .command('prove')
  .description('prove a witness, on the GPU')
  .argument(...KEY)
  .argument('[witness]', 'the witness', 'witness.wtns')
  .argument(...PROOF)
  .argument(...PUBLIC)
  .action(async (key: string, witness: string, proof: string, signals: string) =>
    (await proofs()).prove(key, witness, [proof, signals]),
  );

groth16
  .command('fullprove')
  .description('run a circuit on its inputs, and prove the witness on the GPU')
  .argument('[input]', "the circuit's inputs", 'input.json')
  .argument('[wasm]', "the circuit's wasm", 'circuit.wasm')
  .argument(...KEY)
  .argument(...PROOF)
  .argument(...PUBLIC)
  .action(async (input: string, wasm: string, key: string, proof: string, signals: string) =>
    (await proofs()).fullProve(input, wasm, key, [proof, signals]),
  );

groth16
  .command('verify')
  .description('check a proof, and exit with 1 if it is false; needs no GPU')
  .argument('[key]', 'the verification key', 'verification_key.json')
  .argument('[public]', 'the public signals', 'public.json')
  .argument('[proof]', 'the proof', 'proof.json')
  .action(async (key: string, signals: string, proof: string) => (await proofs()).check(key, signals, proof));

await program.parseAsync().catch((error) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
