import { useEffect, useRef, type ReactNode } from "react";
import uPlot from "uplot";
import { day } from "../format.ts";
import { locale } from "../preferences.ts";

const COLORS = 5;
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 });

export function seriesColor(index: number): string {
  return `var(--series-${index % COLORS})`;
}

interface BarsProps {
  days: string[];
  /** For each series, a height for each day. They are stacked. */
  heights: number[][];
  label: string;
  point: (day: string | undefined) => void;
}

export function Bars({ days, heights, label, point }: BarsProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const plot = draw(element, days, heights, point);
    const resized = new ResizeObserver(() => plot.setSize(sizeOf(element)));
    const themed = new MutationObserver(() => plot.redraw());
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    resized.observe(element);
    themed.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    scheme.onchange = () => plot.redraw();
    return () => {
      resized.disconnect();
      themed.disconnect();
      scheme.onchange = null;
      plot.destroy();
    };
    // By value: pointing at a day renders again, and must not draw the chart anew under the pointer.
  }, [JSON.stringify([days, heights]), point]);
  return <div className="chart" ref={box} role="img" aria-label={label} />;
}

function sizeOf({ clientWidth, clientHeight }: HTMLElement): { width: number; height: number } {
  return { width: clientWidth, height: clientHeight };
}

function draw(element: HTMLElement, days: string[], heights: number[][], point: BarsProps["point"]): uPlot {
  // A canvas knows no CSS variables, so the element resolves each at the time of drawing.
  const resolved = (color: string) => (): string => {
    element.style.color = color;
    return getComputedStyle(element).color;
  };
  // Each series stands on the sum of those before it, so the tallest is drawn first.
  const stacked = heights
    .map((_, series) => ({
      tops: days.map((_day, at) => heights.slice(0, series + 1).reduce((top, row) => top + (row[at] ?? 0), 0)),
      fill: resolved(seriesColor(series)),
    }))
    .reverse();
  const axis = {
    stroke: resolved("var(--muted)"),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  const options: uPlot.Options = {
    ...sizeOf(element),
    padding: [8, 18, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: [-0.5, days.length - 0.5] },
      y: { range: (_plot, _least, most) => [0, most * 1.05 || 1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 56,
        incrs: [1, 2, 7, 14, 28],
        grid: { show: false },
        values: (_plot, ticks) => ticks.map((at) => (days[at] ? day(days[at]) : "")),
      },
      {
        ...axis,
        size: 44,
        space: 40,
        grid: { stroke: resolved("var(--line)"), width: 1 },
        values: (_plot, ticks) => ticks.map((tick) => compact.format(tick)),
      },
    ],
    series: [
      {},
      ...stacked.map(({ fill }) => ({
        fill,
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars?.({ size: [0.7, 40] }),
      })),
    ],
    hooks: { setCursor: [({ cursor }) => point(days[cursor.idx ?? -1])] },
  };
  return new uPlot(options, [days.map((_, at) => at), ...stacked.map(({ tops }) => tops)], element);
}
