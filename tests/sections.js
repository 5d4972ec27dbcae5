// The sections of circom's and snarkjs's files, for tests in any runtime.

import { joined, words } from '../scripts/lib/circom-files.js';

/** The number, bytes and offset of each section of a .zkey or a .wtns. */
export function sectionsOf(file) {
  const [view, sections] = [new DataView(file.buffer), []];
  for (let offset = 12; offset < file.length; offset += 12 + sections.at(-1)[1].length) {
    sections.push([
      view.getUint32(offset, true),
      file.slice(offset + 12, offset + 12 + view.getUint32(offset + 4, true)),
      offset + 12,
    ]);
  }
  return sections;
}

/** A key as ZK Email's fork of snarkjs writes it: a file for each section, by the letter that ends its name. */
export function sectionFilesOf(zkey) {
  const files = sectionsOf(zkey).map(([number, bytes]) => {
    const letter = String.fromCharCode(97 + number);
    return [letter, joined([new TextEncoder().encode(`zky${letter}`), words(1, 1, bytes.length, 0), bytes])];
  });
  return Object.fromEntries(files.sort(([a], [b]) => a.localeCompare(b)));
}
