#include "report/page_style.hpp"

namespace fewread::report {

// The tones are darker and lighter forms of Okabe and Ito's blue, vermilion and orange. The rules for the dark theme
// find the figures' neutral colours by the values that report/heading.hpp gives them.
std::string_view page_style() {
  return R"css(
:root { color-scheme: light dark; --ink: #1b1f24; --quiet: #59626d; --paper: #fff; --panel: #f4f6f8; --rule: #d5dae0;
  --good: #005f96; --bad: #b03f00; --unsure: #775500; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ec; --quiet: #9da7b2; --paper: #14171b; --panel: #1f242a; --rule: #39414a;
    --good: #6cbcf0; --bad: #ff9457; --unsure: #ecd95a; }
  svg text, svg [fill="#000000"] { fill: var(--ink); }
  svg [fill="white"] { fill: var(--paper); }
  svg [stroke="#000000"] { stroke: var(--ink); }
  svg [stroke="#E6E6E6"] { stroke: var(--rule); }
}
* { box-sizing: border-box; }
html { -webkit-text-size-adjust: 100%; text-size-adjust: 100%; }
body { margin: 0; background: var(--paper); color: var(--ink); overflow-wrap: break-word;
  font: 1rem/1.5 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; }
main { max-width: 72rem; margin: 0 auto; padding: 1.5rem clamp(1rem, 3vw, 2rem) 4rem; }
h1, h2, h3, h4 { line-height: 1.25; break-after: avoid; }
h1 { font-size: 1.9rem; margin: .5rem 0; }
h2 { font-size: 1.35rem; margin: 2.2rem 0 .6rem; }
h3, h4 { font-size: 1.05rem; margin: 1.7rem 0 .5rem; }
p, ul { margin: .6rem 0; max-width: 52rem; }
ul { padding-left: 1.2rem; }
a { color: var(--good); text-underline-offset: .15em; }
code, pre { font-family: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
code { font-size: .87em; }
pre { margin: .4rem 0 .8rem; padding: .55rem .8rem; border-radius: 6px; background: var(--panel);
  white-space: pre-wrap; overflow-wrap: anywhere; }
.command { -webkit-user-select: all; user-select: all; break-inside: avoid; }
.note, caption, figcaption, dt { color: var(--quiet); font-size: .875rem; }
dl { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: .15rem 1.2rem; margin: .8rem 0;
  align-items: baseline; font-size: .9rem; }
dd { margin: 0; }
details { margin: .6rem 0; }
summary { color: var(--good); cursor: pointer; font-size: .9rem; break-after: avoid; }
.scroll { overflow-x: auto; margin: .8rem 0;
  background: linear-gradient(to left, var(--paper) 50%, transparent) right / 3rem 100% no-repeat local,
    linear-gradient(to left, var(--rule), transparent) right / 1rem 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
caption { text-align: left; padding-bottom: .3rem; }
th, td { padding: .3rem .6rem; text-align: left; vertical-align: baseline; border-bottom: 1px solid var(--rule); }
th { font-weight: 600; border-bottom-color: var(--quiet); vertical-align: bottom; }
tr > :first-child { padding-left: 0; }
tr { break-inside: avoid; }
.n { text-align: right; }
td.n { white-space: nowrap; }
figure { margin: 1rem 0; break-inside: avoid; }
figure > svg { display: block; max-width: 100%; height: auto; }
tbody th { padding-top: .7rem; border-bottom-color: var(--rule); break-after: avoid; }
.aside { color: var(--quiet); }
.indented { padding-left: 1em; color: var(--quiet); }
[data-pad]::after { content: attr(data-pad); visibility: hidden; }
thead th[colspan] { text-align: center; white-space: nowrap; }
td:has(+ .beside) { padding-right: 0; }
.beside { padding-left: .3em; color: var(--quiet); white-space: nowrap; }
.results { display: flex; flex-wrap: wrap; gap: 0 2.5rem; }
.results > * { flex: 0 0 100%; min-width: 0; }
.results > :is(p, ul) { max-width: none; margin: .3rem 0; }
.results > .result { flex: 0 1 auto; }
.result { margin: .5rem 0; }
.result > .note { margin: 0; color: var(--ink); font-weight: 600; break-after: avoid; }
.result > .scroll { margin-top: 0; }
.result td:first-child { white-space: nowrap; }
.chart > figcaption { color: var(--ink); font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .2rem 0; font-size: .85rem; }
.legend svg { margin-right: .3rem; }
.panels { display: grid; max-width: calc(var(--across) * 25rem);
  grid-template-columns: repeat(auto-fill, minmax(max(min(16rem, 100%), 100% / var(--across) - 1px), 1fr)); }
.panels > svg { width: 100%; max-width: 25rem; height: auto; break-inside: avoid; }
.charts { display: flex; flex-wrap: wrap; gap: 0 2rem; }
.charts > figure { flex: 1 1 100%; min-width: 0; }
.charts > .single { flex: 0 1 30rem; }
.good { --tone: var(--good); --sign: "\2713"; }
.bad { --tone: var(--bad); --sign: "\2715"; }
.unsure { --tone: var(--unsure); --sign: "?"; }
.plain { --tone: var(--quiet); --sign: "\2013"; }
.badge { display: inline-block; padding: 0 .5em; border: 1.5px solid var(--tone); border-radius: .35em;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 9%, transparent); font-size: .85em; font-weight: 700;
  letter-spacing: .02em; white-space: nowrap; }
.badge::before { content: var(--sign); margin-right: .4em; }
.badge.unsure { border-style: dashed; }
.badge.bad { color: var(--paper); background: var(--tone); -webkit-print-color-adjust: exact; print-color-adjust: exact; }
.alert { margin: 1rem 0; padding: .4rem 1rem; border: 2px solid var(--tone); border-left-width: .6rem; border-radius: 6px;
  background: color-mix(in srgb, var(--tone) 8%, transparent); }
.alert > :is(h2, h3) { margin-top: .6rem; color: var(--tone); }
@page { margin: 16mm 14mm; }
@media print {
  html { font-size: 9.5pt; }
  main { max-width: none; padding: 0; }
  a { color: inherit; text-decoration: none; }
  pre { border: 1px solid var(--rule); }
  .scroll { overflow: visible; background: none; }
  th, td { padding: .2rem .3rem; }
  .result table { font-size: .8rem; }
  .result :is(th, td:first-child) { white-space: normal; overflow-wrap: anywhere; }
  .charts > .single { flex-basis: 46%; }
  .results { display: block; }
  .panels { grid-template-columns: repeat(var(--across), 1fr); }
  details:not([open]) { display: none; }
}
)css";
}

}  // namespace fewread::report
