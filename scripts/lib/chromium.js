// Finding, installing and starting Chromium with WebGPU.

import { existsSync, readdirSync } from 'node:fs';
import { fail, findOnPath, installDebianPackages, output } from './shell.js';

const SWIFTSHADER_DRIVER = '/usr/lib/chromium/vk_swiftshader_icd.json';
const DEBIAN_PACKAGES = ['chromium', 'chromium-headless-shell'];

function findChromium() {
  const onPath = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'].map(findOnPath);
  const installed = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
  ];
  return process.env.CHROMIUM ?? [...onPath, ...installed].find((path) => path && existsSync(path));
}

export function ensureChromium() {
  const elsewhere = 'install Chrome or Chromium, or set CHROMIUM to its path';
  if (!findChromium()) installDebianPackages(DEBIAN_PACKAGES, elsewhere);
  return findChromium() ?? fail(elsewhere);
}

/** Whether this is a Linux machine with no GPU, where WebGPU runs on Chromium's SwiftShader. */
export function needsSwiftShader() {
  return process.platform === 'linux' && !readdirSync('/dev').some((name) => /^(dri|dxg|nvidia)/.test(name));
}

/**
 * The environment in which native wgpu and Dawn find an adapter.
 * @returns {NodeJS.ProcessEnv}
 */
export function vulkanEnvironment() {
  if (!needsSwiftShader() || process.env.VK_DRIVER_FILES) return {};
  // Chromium has a loader of its own, which other programs do not find.
  const hasLoader = output('/sbin/ldconfig', ['-p'])?.includes('libvulkan.so.1');
  if (!hasLoader || !existsSync(SWIFTSHADER_DRIVER)) {
    const elsewhere =
      "with no GPU, install the Vulkan loader and set VK_DRIVER_FILES to Chromium's vk_swiftshader_icd.json";
    installDebianPackages([...DEBIAN_PACKAGES, 'libvulkan1'], elsewhere);
  }
  return { VK_DRIVER_FILES: SWIFTSHADER_DRIVER };
}

/** With no GPU, Chromium without its user interface is enough. It opens a page in half the time. */
function findHeadlessShell() {
  return needsSwiftShader() && !process.env.CHROMIUM ? findOnPath('chromium-headless-shell') : undefined;
}

/** @param {Record<string, string>} env */
function launchOptions(env) {
  const args = ['--disable-quic', '--js-flags=--expose-gc', '--enable-precise-memory-info', '--enable-unsafe-webgpu'];
  if (!needsSwiftShader()) {
    args.push('--enable-gpu', '--ignore-gpu-blocklist');
    if (process.platform === 'linux')
      args.push('--use-angle=vulkan', '--enable-features=Vulkan', '--disable-vulkan-surface');
  }
  return { executablePath: findHeadlessShell() ?? ensureChromium(), args, env: { ...process.env, ...env } };
}

/** It takes half a second to load, which programs that start no browser are spared. */
const playwright = () => import('playwright-core');

/**
 * Starts a headless browser with an empty profile, and so with no shader cache of its own.
 * @param {{ env?: Record<string, string> | undefined }} [options]
 */
export async function launchChromium({ env = {} } = {}) {
  return (await playwright()).chromium.launch(launchOptions(env));
}

/**
 * Starts one whose profile is this folder.
 * @param {string} profile
 * @param {Record<string, string>} [env]
 */
export async function launchChromiumIn(profile, env = {}) {
  return (await playwright()).chromium.launchPersistentContext(profile, launchOptions(env));
}
