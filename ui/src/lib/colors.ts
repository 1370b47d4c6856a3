/**
 * The colours of runs: Okabe and Ito's set for colour-blind readers, extended with Paul Tol's
 * indigo, olive and wine. The dark theme has lighter versions of the same hues.
 */
export const PALETTES = {
  light: [
    '#0072b2',
    '#e69f00',
    '#009e73',
    '#d55e00',
    '#cc79a7',
    '#56b4e9',
    '#4b3bb0',
    '#999933',
    '#882255',
    '#6b7686',
  ],
  dark: [
    '#3d9be0',
    '#f0b232',
    '#2bc296',
    '#f2793a',
    '#e596c2',
    '#9ad6f7',
    '#9b8cf5',
    '#c4c455',
    '#cf5a8f',
    '#a3adbd',
  ],
}

/** Runs keep the colour they had. Each new one gets the colour that fewest others have. */
export function assignColors(runs: string[], before: Map<string, number>): Map<string, number> {
  const uses = PALETTES.light.map(() => 0)
  const colors = new Map<string, number>()
  const give = (run: string, color: number) => {
    colors.set(run, color)
    uses[color]++
  }
  for (const run of runs) {
    const color = before.get(run)
    if (color !== undefined && color in uses) give(run, color)
  }
  for (const run of runs) if (!colors.has(run)) give(run, uses.indexOf(Math.min(...uses)))
  return colors
}

/** The colour a share of the way from one `#rrggbb` to another. */
export function mixed(from: string, to: string, share: number): string {
  const channels = [1, 3, 5].map((place) => {
    // The build shortens the style sheet's #ffffff to #fff.
    const [a, b] = [from, to].map((color) => {
      const long = color.length < 7 ? color.replace(/\w/g, '$&$&') : color
      return parseInt(long.slice(place, place + 2), 16)
    })
    return Math.round(a + (b - a) * share)
  })
  return `#${channels.map((value) => value.toString(16).padStart(2, '0')).join('')}`
}
