const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** A colour laid over the editor's background, as opaque hex. Mermaid derives others from it, so a variable will not do. */
function colour(variable: string, opacity = 1): string {
  if (!brush) throw new Error("There is no canvas.");
  const theme = getComputedStyle(document.documentElement);
  for (const [name, alpha] of [
    ["editor-background", 1],
    [variable, opacity],
  ] as const) {
    brush.globalAlpha = alpha;
    brush.fillStyle = theme.getPropertyValue(`--vscode-${name}`);
    brush.fillRect(0, 0, 1, 1);
  }
  const [red = 0, green = 0, blue = 0] = brush.getImageData(0, 0, 1, 1).data;
  return `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
}

const SERIES = [
  "charts-blue",
  "charts-green",
  "charts-yellow",
  "charts-purple",
  "charts-red",
  "editor-foreground",
];
const all = (value: string, ...names: string[]) => Object.fromEntries(names.map((name) => [name, value]));

/** The editor's theme, as the variables of Mermaid's `base` theme. */
export function themeVariables() {
  const kind = document.body.dataset.vscodeThemeKind ?? "";
  const [ground, ink] = [colour("editor-background"), colour("editor-foreground")];
  const [line, well] = [colour("editor-foreground", 0.7), colour("editor-foreground", 0.05)];
  const rule = colour("editor-foreground", kind.includes("high-contrast") ? 1 : 0.3);
  const [tint, accent] = [colour("charts-blue", 0.14), colour("charts-blue")];
  const series = (opacity: number) =>
    [opacity, opacity / 2].flatMap((each) => SERIES.map((name) => colour(name, each)));
  const [strong, soft] = [series(1), series(0.4)];
  return {
    darkMode: !kind.includes("light"),
    fontFamily: getComputedStyle(document.body).fontFamily,
    fontSize: "13px",
    background: ground,
    ...all(
      ground,
      "edgeLabelBackground",
      "rowOdd",
      "altSectionBkgColor",
      "sequenceNumberColor",
      "pieStrokeColor",
    ),
    ...all(ink, "primaryTextColor", "secondaryTextColor", "tertiaryTextColor", "textColor", "noteTextColor"),
    ...all(ink, "taskTextColor", "taskTextDarkColor", "taskTextOutsideColor"),
    ...all(line, "lineColor", "doneTaskBorderColor"),
    ...all(well, "tertiaryColor", "rowEven", "doneTaskBkgColor", "sectionBkgColor", "sectionBkgColor2"),
    ...all(rule, "secondaryBorderColor", "tertiaryBorderColor", "gridColor", "pieOuterStrokeColor"),
    primaryColor: tint,
    primaryBorderColor: accent,
    secondaryColor: colour("editor-foreground", 0.12),
    activeTaskBkgColor: colour("charts-blue", 0.4),
    critBkgColor: colour("charts-red", 0.3),
    critBorderColor: colour("charts-red"),
    noteBkgColor: colour("charts-yellow", 0.14),
    noteBorderColor: colour("charts-yellow"),
    pieOpacity: 1,
    ...Object.fromEntries(soft.map((each, index) => [`pie${index + 1}`, each])),
    cScale: soft,
    cScaleLabel: soft.map(() => ink),
    git: strong.slice(0, 8),
    gitBranchLabel: strong.slice(0, 8).map(() => ground),
    plotColorArray: strong,
  };
}
