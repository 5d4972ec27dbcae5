// Time against size, on logarithmic axes.

import { Chart, LinearScale, LineController, LineElement, LogarithmicScale, PointElement, Tooltip } from 'chart.js';
import { duration, shownSize } from './format.js';
import type { Line } from './legend.js';

Chart.register(LinearScale, LineController, LineElement, LogarithmicScale, PointElement, Tooltip);

export function drawChart(canvas: HTMLCanvasElement, lines: Line[]): void {
  Chart.getChart(canvas)?.destroy();
  Object.assign(Chart.defaults, { color: getComputedStyle(canvas).color, borderColor: '#8884' });
  const datasets = lines.map(({ label, points, colour, isResident }) => ({
    label,
    data: points.map(({ size, ms }) => ({ x: Math.log2(size), y: ms })),
    borderColor: colour,
    backgroundColor: isResident ? colour : 'transparent',
    borderDash: isResident ? [] : [6, 4],
  }));
  const isRound = (ms: number): boolean => /^[13]\.00e/.test(ms.toExponential(2));
  new Chart(canvas, {
    type: 'line',
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'nearest', intersect: false },
      scales: {
        x: {
          type: 'linear',
          title: { display: true, text: 'size' },
          ticks: { stepSize: 2, callback: (log) => shownSize(2 ** Number(log)), font: { size: 14 } },
        },
        y: {
          type: 'logarithmic',
          title: { display: true, text: 'time; lower is faster' },
          ticks: { callback: (ms) => (isRound(Number(ms)) ? duration(Number(ms)) : null) },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => shownSize(2 ** (item?.parsed.x ?? 0)),
            label: ({ dataset, parsed }) => `${dataset.label}: ${duration(parsed.y ?? 0)}`,
          },
        },
      },
    },
  });
}
