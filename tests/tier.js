export const IS_FULL = 'PRIMESHADE_FULL' in process.env;

/** The `skip` option of a test that only the full tier runs. */
export const SKIP_IF_QUICK = !IS_FULL && 'it is in `npm run test:full`';
