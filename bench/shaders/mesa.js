// Mesa's Vulkan drivers, and its shims, which stand in for a GPU's kernel driver so that no GPU is needed.
//
// Debian 13's backports have a version that is recent enough. It is unpacked into the cache with every library that it
// needs, the C library included. So it also runs on an older Debian, and nothing is installed on the system.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, fail, findOnPath, run } from '../../scripts/lib/shell.js';

const [RELEASE, BACKPORTS] = ['trixie', 'trixie-backports'];
const PACKAGES = ['mesa-vulkan-drivers', 'mesa-drm-shim'];
const MIRROR = 'http://deb.debian.org/debian';
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

const FOLDER = join(CACHE, `mesa-${BACKPORTS}`);
const LIBRARIES = 'usr/lib/x86_64-linux-gnu';
const VERSION_FILE = join(FOLDER, 'version');

/**
 * Gives the packages' paths.
 * @param {string} folder Takes all of apt's state. Its list of installed packages is empty, so every dependency is fetched.
 */
function download(folder) {
  for (const part of ['lists/partial', 'archives/partial', 'no-sources'])
    mkdirSync(join(folder, part), { recursive: true });
  const sources = [RELEASE, BACKPORTS].map((suite) => `deb [signed-by=${KEYRING}] ${MIRROR} ${suite} main\n`);
  writeFileSync(join(folder, 'sources.list'), sources.join(''));
  writeFileSync(join(folder, 'status'), '');
  const places = {
    'Dir::Etc::SourceList': 'sources.list',
    'Dir::Etc::SourceParts': 'no-sources',
    'Dir::State::Lists': 'lists',
    'Dir::State::status': 'status',
    'Dir::State::extended_states': 'extended-states',
    'Dir::Cache': '',
  };
  const apt = ['-qq', ...Object.entries(places).flatMap(([name, path]) => ['-o', `${name}=${join(folder, path)}`])];
  run('apt-get', [...apt, 'update']);
  run('apt-get', [...apt, 'install', '--download-only', '--no-install-recommends', '-t', BACKPORTS, ...PACKAGES]);
  const names = readdirSync(join(folder, 'archives')).filter((name) => name.endsWith('.deb'));
  return names.map((name) => join(folder, 'archives', name));
}

function unpack() {
  console.error(`Unpacking Mesa into ${FOLDER} (only the first time)`);
  // The folder gets its name last, so that an interrupted run leaves nothing that looks complete.
  const [unfinished, downloads] = [`${FOLDER}.unfinished`, `${FOLDER}.unfinished/apt`];
  rmSync(unfinished, { recursive: true, force: true });
  const packages = download(downloads);
  for (const path of packages) run('dpkg-deb', ['--extract', path, unfinished]);
  writeFileSync(join(unfinished, 'version'), packages.join().match(/mesa-vulkan-drivers_([\d.]+)/)?.[1] ?? '');
  rmSync(downloads, { recursive: true });
  renameSync(unfinished, FOLDER);
}

/** Unpacks Mesa if it is missing, and gives its version. */
export function ensureMesa() {
  const hasTools = ['apt-get', 'dpkg-deb', 'prlimit'].every((program) => findOnPath(program));
  if (process.arch !== 'x64' || !hasTools || !existsSync(KEYRING)) {
    fail(
      `the shaders groups need Debian 12 or later on x86-64, to fetch ${PACKAGES.join(' and ')} from ${BACKPORTS}. ` +
        'They need no GPU, so a container of the image rust:bookworm, with Node added, will do',
    );
  }
  if (!existsSync(FOLDER)) unpack();
  return readFileSync(VERSION_FILE, 'utf8');
}

/**
 * How to run a program so that its only Vulkan device is the one that a shim pretends to be.
 * @param {{ driver: string, shim: string }} names
 * @param {string[]} command
 */
export function onPretendedGpu({ driver, shim }, command) {
  const libraries = join(FOLDER, LIBRARIES);
  // A C library works only with its own loader, so that starts the program.
  const loader = [join(libraries, 'ld-linux-x86-64.so.2'), '--library-path', `${libraries}:/${LIBRARIES}`];
  return {
    command: [...loader, '--preload', join(libraries, `lib${shim}_noop_drm_shim.so`), ...command],
    env: {
      VK_DRIVER_FILES: join(FOLDER, 'usr/share/vulkan/icd.d', `${driver}_icd.json`),
      MESA_SHADER_CACHE_DISABLE: 'true',
    },
  };
}
