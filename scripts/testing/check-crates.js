// Checks that the main crate builds from its package and that of `primeshade-host`, as they would be published.
//
// `cargo package` can verify them itself. But it keeps its first copy of each version of `primeshade-host`, and would
// build every later change against that one.

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { targetFolder } from '../lib/rust.js';
import { fail, run } from '../lib/shell.js';

const target = targetFolder({});
const packages = join(target, 'package');
rmSync(packages, { recursive: true, force: true });
const both = ['--package', 'primeshade-host', '--package', 'primeshade'];
run('cargo', ['package', '--quiet', '--locked', '--allow-dirty', '--no-verify', ...both]);

/**
 * Gives the folder that it unpacks into. Its files get the present time, so that cargo takes them as new.
 * @param {string} name
 */
function unpack(name) {
  const file =
    readdirSync(packages).find((file) => file.match(`^${name}-\\d.*\\.crate$`)) ?? fail(`${name} is missing`);
  run('tar', ['-xzmf', join(packages, file), '-C', packages]);
  return join(packages, file.replace(/\.crate$/, ''));
}

const patch = `patch.crates-io.primeshade-host.path=${JSON.stringify(unpack('primeshade-host'))}`;
const manifest = join(unpack('primeshade'), 'Cargo.toml');
run('cargo', ['check', '--quiet', '--manifest-path', manifest, '--target-dir', target, '--config', patch]);
