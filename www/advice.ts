// What a visitor can do about a missing or a software adapter, on the device that they hold.

import { sentence } from './messages.js';

const isAndroid = (): boolean => /Android/.test(navigator.userAgent);
/** An iPad calls itself a Mac, and no Mac has a touch screen. */
const isIos = (): boolean =>
  /iPhone|iPad/.test(navigator.userAgent) || (/Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1);

function phoneAdvice(): string | undefined {
  const otherwise = 'If this page opened inside another app, open it in the browser. Otherwise, try it on a computer.';
  if (isAndroid())
    return `Update Chrome from the Play Store, and open this page there; it needs Android 12 or later. ${otherwise}`;
  if (isIos())
    return `Update to iOS 26 or later, in Settings › General › Software Update, and open this page in Safari. ${otherwise}`;
  return undefined;
}

/** The library's message, whose own advice is for a computer or for a page that is not served securely. */
export function adviceOn(unsupported: string): string {
  const advice = isSecureContext && unsupported.startsWith('WebGPU') ? phoneAdvice() : undefined;
  return advice ? `WebGPU does not work in this browser. ${advice}` : sentence(unsupported);
}

export function softwareWarning(): string {
  const cure = phoneAdvice() ?? 'To use a GPU, turn on hardware acceleration in the browser, or update the driver.';
  return `This adapter is software, on the CPU: results are right, but the times mean nothing. ${cure}`;
}
