// The Rust crates are in layers, each of which uses only those before it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../scripts/lib/shell.js';
import { cyclesIn, importGraph, readCrate } from './rust-imports.js';

/** The files and folders within a folder, lowest first. */
const LAYERS = {
  'host/src': 'error random bytes field curve formats groth16 kzg web lib',
  src: 'gpu task runner field bytewise polynomial ntt curve msm context groth16 stark kzg web shader_tests lib',
  'src/gpu': 'lock device shader memory kernels queue transfer probe registry handle families arrays mod',
};
/** Elsewhere, the files within one layer may use each other, as a family of kernels and its self-test do. */
const WITHOUT_CYCLES = ['host/src', 'src/gpu', 'src/curve', 'plonky3/src'];
const CRATES = ['host/src', 'src', 'plonky3/src'];

const sources = new Map(CRATES.map((crate) => [crate, readCrate(join(ROOT, crate))]));
const graphs = new Map(Array.from(sources, ([crate, texts]) => [crate, importGraph(texts)]));

/** The imports among a folder's files, by their paths within it. */
function graphOf(folder) {
  const crate = CRATES.find((crate) => folder.startsWith(crate));
  const within = (files) =>
    files
      .map((file) => `${crate}/${file}`)
      .filter((path) => path.startsWith(`${folder}/`))
      .map((path) => path.slice(folder.length + 1));
  return new Map(
    [...graphs.get(crate)].flatMap(([file, used]) => within([file]).map((path) => [path, within([...used])])),
  );
}

for (const [folder, order] of Object.entries(LAYERS)) {
  test(`no import in ${folder} points to a later layer`, () => {
    const [graph, rank] = [graphOf(folder), (file) => order.split(' ').indexOf(file.split(/[/.]/)[0])];
    const unplaced = [...graph.keys()].filter((file) => rank(file) < 0);
    const upward = [...graph].flatMap(([file, used]) =>
      used.filter((other) => rank(other) > rank(file)).map((other) => `${file} > ${other}`),
    );
    assert.deepEqual({ unplaced, upward }, { unplaced: [], upward: [] });
  });
}

for (const folder of WITHOUT_CYCLES) {
  test(`the files of ${folder} form no cycle`, () => assert.deepEqual(cyclesIn(graphOf(folder)), []));
}

test('those tests see every file', () => {
  for (const crate of CRATES) assert.deepEqual(new Set(graphs.get(crate).keys()), new Set(sources.get(crate).keys()));
});

test('only src/gpu uses wgpu, and the host crate does not depend on it', () => {
  const users = [...sources.get('src')]
    .filter(([, text]) => text.includes('wgpu::'))
    .map(([file]) => file.split('/')[0]);
  assert.deepEqual(new Set(users), new Set(['gpu']));

  const packages = readFileSync(join(ROOT, 'Cargo.lock'), 'utf8').split('[[package]]');
  const reached = new Set(['primeshade-host']);
  for (const name of reached) {
    const entries = packages.filter((entry) => entry.includes(`name = "${name}"`));
    for (const [, dependency] of entries.join('').matchAll(/^ "([\w-]+)/gm)) reached.add(dependency);
  }
  assert(reached.has('ark-ec') && !reached.has('wgpu'));
});

test('an import is followed through re-exports, renames and inline paths to its cycle', () => {
  const crate = (b) =>
    new Map([
      ['lib.rs', 'mod a;\nmod b;\npub use self::a::{A as Renamed};'],
      ['a/mod.rs', 'mod inner;\npub use self::inner::A;'],
      ['a/inner.rs', 'use crate::b::{self};\npub struct A(b::B);'],
      ['b.rs', b],
    ]);
  for (const b of ['use crate::Renamed;\npub struct B(Renamed);', 'pub struct B(super::a::A);']) {
    assert.deepEqual(cyclesIn(importGraph(crate(b))), ['a/inner.rs > b.rs > a/inner.rs']);
  }
  assert.deepEqual(cyclesIn(importGraph(crate('// crate::a::A\npub struct B;\n#[test]\nfn t(_: crate::a::A) {}'))), []);
});
