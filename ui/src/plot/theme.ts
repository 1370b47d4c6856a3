import type { Theme } from './scene'

/** A canvas cannot use CSS variables, so they are read from the document. */
export function readTheme(): Theme {
  const style = getComputedStyle(document.documentElement)
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim()
  return {
    surface: read('surface'),
    grid: read('grid'),
    border: read('border'),
    text: read('text'),
    muted: read('muted'),
    warning: read('warning'),
    danger: read('danger'),
    accent: read('accent'),
    font: read('font'),
  }
}
