// One compiler's figures, as data and as a table.

/** @typedef {import('./capture.js').Shader & import('./compile.js').Compiled} Measured */
/** @typedef {Omit<Measured, 'code' | 'isTypical'>} Row */
/** @typedef {ReturnType<typeof summarise>} Summary */

/** @type {Record<string, string>} */
const HEADINGS = {
  compileMs: 'compile (ms)',
  valuInstructions: 'VALU',
  estimatedCycles: 'cycles',
  quarterRateMultiplies: 'quarter-rate ×',
  fullRateMultiplies: 'full-rate ×',
  stepsOf32BitMultiplies: '32-bit × steps',
  multipliesOf24Bits: '24-bit ×',
  scratchBytes: 'scratch (bytes)',
  scratchAccesses: 'scratch accesses',
};

/** @type {(shaders: Measured[]) => Measured[]} */
const distinct = (shaders) =>
  shaders.filter(({ code }, index) => shaders.findIndex((other) => other.code === code) === index);

/** @param {Row} row */
const nameOf = ({ job, kernel }) => `${job}: ${kernel}`;

/**
 * Undefined if the compiler has no such figures, or if a kernel that counts did not compile.
 * @param {Measured[]} shaders
 */
function quarterRateShare(shaders) {
  const typical = distinct(shaders.filter(({ isTypical }) => isTypical));
  /** @param {string} name */
  const total = (name) => typical.reduce((sum, { figures }) => sum + (figures[name] ?? Number.NaN), 0);
  const share = total('quarterRateMultiplies') / (total('quarterRateMultiplies') + total('fullRateMultiplies'));
  return Number.isNaN(share) ? undefined : share;
}

/**
 * What one build gives one compiler.
 * @param {Measured[]} shaders
 */
export function summarise(shaders) {
  /** @type {Row[]} */
  const kernels = distinct(shaders).map(({ code, isTypical, ...row }) => row);
  const [slowest] = kernels
    .filter(({ outcome }) => outcome === 'compiled')
    .toSorted((a, b) => (b.figures.compileMs ?? 0) - (a.figures.compileMs ?? 0));
  return {
    stalled: kernels.filter(({ outcome }) => outcome === 'stalled').length,
    longestCompile: slowest && { name: nameOf(slowest), milliseconds: slowest.figures.compileMs },
    quarterRateShare: quarterRateShare(shaders),
    kernels,
  };
}

/**
 * @param {Summary} summary
 * @param {number} cpuSeconds After which a compiler was stopped.
 */
export function summaryLines({ stalled, longestCompile, quarterRateShare, kernels }, cpuSeconds) {
  const longest = longestCompile ? `${longestCompile.milliseconds} ms (${longestCompile.name})` : 'none';
  const stalls = `over ${cpuSeconds} s, as ${stalled} of ${kernels.length} shaders stalled. Of the rest: `;
  const lines = [`longest compile: ${stalled > 0 ? stalls : ''}${longest}`];
  if (quarterRateShare === undefined) return lines;
  const share = `${(100 * quarterRateShare).toFixed(1)}% of the integer multiplies`;
  return [...lines, `quarter-rate: ${share} in a Groth16 proof and a Goldilocks Poseidon2 commitment`];
}

/**
 * Each of the baseline's rows comes after its twin, and is followed by their ratios.
 * @param {Row[]} rows
 * @param {Row[]} [baselineRows]
 */
export function tableLines(rows, baselineRows = []) {
  const all = [...rows, ...baselineRows];
  const columns = [...new Set(all.flatMap(({ figures }) => Object.keys(figures)))];
  /** @type {(name: string, row: Row) => string[]} */
  const cellsOf = (name, { outcome, figures }) =>
    outcome === 'compiled' ? [name, ...columns.map((column) => String(figures[column]))] : [name, outcome];

  const table = [['', ...columns.map((column) => HEADINGS[column] ?? column)]];
  for (const name of new Set(all.map(nameOf))) {
    const [row, twin] = [rows, baselineRows].map((list) => list.find((other) => nameOf(other) === name));
    table.push(row ? cellsOf(name, row) : [name]);
    if (twin) table.push(cellsOf('  baseline', twin));
    if (row?.outcome !== 'compiled' || twin?.outcome !== 'compiled') continue;
    const ratios = columns.map((column) => (row.figures[column] ?? 0) / (twin.figures[column] ?? 0));
    table.push(['  ratio', ...ratios.map((ratio) => (Number.isFinite(ratio) ? ratio.toFixed(2) : ''))]);
  }
  /** @param {number} column */
  const width = (column) => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
  return table.map((cells) =>
    cells
      .map((cell, column) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column))))
      .join('  ')
      .trimEnd(),
  );
}
