export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #18212f; --soft: #5b6677;
  --rule: #e3e6ec; --main: #2457c5; --new: #f2a93b; --wash: #dce6fa; --heat: #5b8def; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202a; --ink: #e8ecf2; --soft: #9aa6b8; --rule: #2c3544;
    --main: #6b9bff; --wash: #26365a; --heat: #3465cf; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
main { max-width: 1080px; margin: auto; padding: 24px 20px; display: flex; flex-direction: column; gap: 16px; }
h1 { margin: 0; font-size: 26px; line-height: 1.25; }
h2, summary { margin: 0; font-size: 16px; font-weight: 600; }
summary { cursor: pointer; }
h1, p, .name { overflow-wrap: anywhere; }
p { margin: 2px 0 0; color: var(--soft); font-size: 13px; }
section, details, .tile { background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  padding: 16px; min-width: 0; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px; }
.tile b { display: block; font-size: 28px; line-height: 1.25; }
.figures { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 8px 0; font-size: 18px; }
.pair { display: flex; gap: 16px; align-items: start; }
.pair > * { flex: 1 1 0; min-width: 0; }
.stack { display: flex; flex-direction: column; gap: 16px; }
.scroll + p { margin-top: 8px; }
.scroll { overflow-x: auto; margin-top: 10px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th { color: var(--soft); font-size: 12px; font-weight: 500; }
th, td { padding: 6px 0 6px 14px; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--rule); }
tbody tr:last-child td { border-bottom: 0; }
tr > :first-child { padding-left: 0; text-align: left; }
.ranking td { border: 0; padding-block: 2px; }
.ranking th { border: 0; }
.ranking td.name { width: 100%; padding: 2px 0; white-space: normal; }
.name span { display: block; padding: 3px 8px; border-radius: 4px;
  background: linear-gradient(to right, var(--wash) max(2px, var(--share)), transparent 0); }
.heat th, .heat td { padding: 4px 6px; border: 1px solid var(--card); font-size: 13px; }
.heat tr > :first-child { position: sticky; left: 0; padding-left: 0; background: var(--card); width: 1%; }
.heat tr > :nth-child(2) { padding-inline: 12px; width: 1%; }
.heat tr > :nth-child(n + 3) { text-align: center; }
.heat td[style] { background: color-mix(in srgb, var(--heat) var(--share), var(--page)); }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px;
  border-radius: 2px; background: var(--main); }
.key + .key { margin-left: 14px; }
.key.new::before { background: var(--new); }
svg { display: block; width: 100%; height: auto; margin-top: 8px; overflow: visible; }
.ct-grid { stroke: var(--rule); stroke-width: 1; }
.ct-label { fill: var(--soft); font-size: 12px; }
.ct-series-a { color: var(--main); }
.ct-series-b { color: var(--new); }
.ct-bar { stroke: currentColor; shape-rendering: crispEdges; }
.ct-area { fill: currentColor; }
.spot { outline: 0; }
.spot rect { fill: var(--ink); opacity: 0; }
.spot text { display: none; fill: var(--ink); font-size: 13px; pointer-events: none; }
.spot:is(:hover, :focus) rect { opacity: 0.12; }
.spot:hover text, svg:not(:has(.spot:hover)) .spot:focus text { display: block; }
.total { fill: var(--ink); font-size: 11px; text-anchor: middle; }
.heat .unfinished { color: var(--soft); font-style: italic; }
aside { border-left: 3px solid var(--new); padding-left: 12px; }
aside p { color: var(--ink); }
.narrow { display: none; }
@media (max-width: 720px) {
  main { padding: 16px 12px; gap: 12px; }
  h1 { font-size: 22px; }
  .tiles { grid-template-columns: 1fr 1fr; gap: 12px; }
  .tile { padding: 12px; }
  .tile b { font-size: 22px; }
  .pair, .stack { flex-direction: column; align-items: stretch; gap: 12px; }
  .pair > * { flex-basis: auto; }
}
@media (max-width: 560px) {
  .ranking td, .ranking th { padding-left: 8px; font-size: 12px; }
  .wide { display: none; }
  .narrow { display: block; }
}
`;
