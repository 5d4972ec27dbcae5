// What a device report has found, as text for people and as a results file.

import type { ContextInfo, Diagnostic } from 'primeshade';
import { summarise } from '../harness/measure.js';
import manifest from '../package.json' with { type: 'json' };
import { adapterName, duration, shownSize } from './format.js';
import type { Times } from './jobs/times.js';
import { type DeviceRow, resultsText } from './results-file.js';

export interface Work {
  operation: string;
  size: number;
}

/** One thing that the report's job has learnt. */
export type Finding =
  | { info: ContextInfo; openMs: number; planned: Work[] }
  | { operation: string; outcome: Times | string; diagnostics: Diagnostic[] };

export class DeviceReport {
  readonly #date = new Date().toISOString();
  readonly #diagnostics: Diagnostic[] = [];
  /** Each work's times, or why it has none. */
  readonly #outcomes = new Map<string, Times | string>();
  #device: Extract<Finding, { info: unknown }> | undefined;
  #endedBy = '';

  get isEmpty(): boolean {
    return this.#outcomes.size === 0;
  }

  get isWhole(): boolean {
    return this.#unfinished().length === 0 && this.#diagnostics.every(({ passed }) => passed);
  }

  add(finding: Finding): void {
    if ('info' in finding) {
      this.#device = finding;
    } else {
      this.#outcomes.set(finding.operation, finding.outcome);
      this.#diagnostics.push(...finding.diagnostics);
    }
  }

  endEarly(reason: string): void {
    this.#endedBy = reason;
  }

  json(): string {
    const { limits, ...adapter } = this.#device?.info ?? {};
    return resultsText(this.#rows(), {
      primeshade: manifest.version,
      date: this.#date,
      browser: navigator.userAgent,
      cores: navigator.hardwareConcurrency,
      adapter: limits ? adapter : null,
      limits: limits ?? {},
      diagnostics: this.#diagnostics,
      unfinished: this.#unfinished(),
    });
  }

  text(): string {
    const { info, openMs = 0 } = this.#device ?? {};
    const section = (title: string, lines: string[]) =>
      lines.length ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
    const times = this.#finished().map(
      ({ operation, size, firstMs, laterMs }) =>
        `${`${operation} ${shownSize(size)}`.padEnd(32)}${duration(firstMs).padStart(9)}${duration(laterMs.median).padStart(10)}`,
    );
    const selfTests = this.#diagnostics.map(
      ({ subject, variant, passed, milliseconds }) =>
        `${passed ? 'passed' : 'FAILED'} ${duration(milliseconds).padStart(8)}  ${subject} (${variant})`,
    );
    return [
      `primeshade ${manifest.version} device report, ${this.#date}`,
      `Browser: ${navigator.userAgent}`,
      `Cores: ${navigator.hardwareConcurrency}`,
      `Adapter: ${info ? `${adapterName(info)}${info.software ? ', software' : ''}, opened in ${duration(openMs)}` : 'none'}`,
      ...section(`${'Times, with copies'.padEnd(38)}first     later`, times),
      ...section(
        'Not finished',
        this.#unfinished().map(({ operation, reason }) => `${operation}: ${reason}`),
      ),
      ...section('Self-tests, with compilation', selfTests),
      ...section(
        'Limits',
        Object.entries(info?.limits ?? {}).map(([name, value]) => `${name}: ${value}`),
      ),
      '',
    ].join('\n');
  }

  #finished(): (Work & Times)[] {
    return (this.#device?.planned ?? []).flatMap((work) => {
      const outcome = this.#outcomes.get(work.operation);
      return typeof outcome === 'object' ? [{ ...work, ...outcome }] : [];
    });
  }

  #unfinished(): { operation: string; reason: string }[] {
    return (this.#device?.planned ?? [{ operation: 'context' }]).flatMap(({ operation }) => {
      const reason = this.#outcomes.get(operation) ?? this.#endedBy;
      return typeof reason === 'string' ? [{ operation, reason }] : [];
    });
  }

  #rows(): DeviceRow[] {
    if (!this.#device) return [];
    const common = {
      backend: 'browser',
      verified: true,
      device: adapterName(this.#device.info),
      driver: navigator.userAgent,
    } as const;
    const cold = (operation: string, size: number, ms: number) => ({
      ...common,
      operation: `cold-${operation}`,
      size,
      withCopiesMs: summarise([ms]),
    });
    const timed = this.#finished().flatMap(({ operation, size, firstMs, laterMs }) => [
      { ...common, operation, size, withCopiesMs: laterMs },
      cold(operation, size, firstMs),
    ]);
    return [...timed, cold('context', 1, this.#device.openMs)];
  }
}
