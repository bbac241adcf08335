// Formats numbers, times and values. Times are Unix epoch milliseconds, and are shown in UTC.

const integerFormat = new Intl.NumberFormat("en");
const compactNumberFormat = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumFractionDigits: 1,
});
const relativeTimeFormat = new Intl.RelativeTimeFormat("en");
const compareNaturally = new Intl.Collator("en", { numeric: true }).compare;

const formatNumber = (value) => integerFormat.format(value);
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalizeText = (text) => text[0].toUpperCase() + text.slice(1);
const replaceUnderscores = (key) => key.replaceAll("_", " ");

const PERIOD_PREFIX_LENGTHS = { year: 4, month: 7, day: 10, hour: 16, minute: 16, second: 19 };
const formatPeriod = (time, period) =>
  new Date(time).toISOString().slice(0, PERIOD_PREFIX_LENGTHS[period]).replace("T", " ");
const formatTime = (time) => `${formatPeriod(time, "second")} UTC`;

function formatDuration(milliseconds) {
  if (milliseconds < 1000) return `${+milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
  if (milliseconds < 60_000) return `${+(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
}

function formatAge(time) {
  const minutes = (time - Date.now()) / 60_000;
  const [unit, size] =
    [
      ["day", 1440],
      ["hour", 60],
      ["minute", 1],
    ].find(([, size]) => Math.abs(minutes) >= size) ?? [];
  return unit ? relativeTimeFormat.format(Math.trunc(minutes / size), unit) : "just now";
}

function formatValue(value) {
  if (Array.isArray(value)) return value.map(formatValue).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Truncates `text` to `length` in the middle, because node names tend to differ at either end. */
function truncateMiddle(text, length) {
  if (text.length <= length) return text;
  const half = Math.floor((length - 1) / 2);
  return `${text.slice(0, half)}…${text.slice(-half)}`;
}
