// The sweep's areas, each of which is a group in a browser and another in Node.

export const AREA_NAMES = /** @type {const} */ (['fields', 'bytewise', 'curves', 'starks', 'groth16', 'kzg']);

/** @typedef {(typeof AREA_NAMES)[number]} AreaName */

export const SWEEP_GROUPS = Object.fromEntries(
  ['browser', 'node'].flatMap((host) => AREA_NAMES.map((area) => [`sweep-${host}-${area}`, { host, area }])),
);
