// Time against size, on logarithmic axes.

import {
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Tooltip,
} from 'chart.js';
import { duration, shownSize } from './elements.js';

Chart.register(Legend, LinearScale, LineController, LineElement, LogarithmicScale, PointElement, Tooltip);

/** Each is clear on both a light and a dark page. */
const COLOURS = ['#8468f5', '#e07b1a', '#1ba37a', '#2f8fdd', '#d9548c', '#8c8c9e', '#b3a020'];

export interface Series {
  label: string;
  /** Series of one contender share a colour. */
  contender: string;
  isResident: boolean;
  points: { size: number; ms: number }[];
}

export function drawChart(canvas: HTMLCanvasElement, allSeries: Series[]): void {
  Chart.getChart(canvas)?.destroy();
  Object.assign(Chart.defaults, { color: getComputedStyle(canvas).color, borderColor: '#8884' });
  const contenders = [...new Set(allSeries.map(({ contender }) => contender))];
  const datasets = allSeries.map((series) => {
    const colour = COLOURS[contenders.indexOf(series.contender) % COLOURS.length] as string;
    return {
      label: series.label,
      data: series.points.map(({ size, ms }) => ({ x: Math.log2(size), y: ms })),
      borderColor: colour,
      backgroundColor: series.isResident ? colour : 'transparent',
      borderDash: series.isResident ? [] : [6, 4],
    };
  });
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
