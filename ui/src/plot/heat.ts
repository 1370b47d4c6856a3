/** The colours of a heat map. */
import { mixed } from '@/lib/colors'
import type { Theme } from './scene'

const RAMPS = {
  light: ['#fdf3d8', '#f6b65a', '#d55e00', '#6e1d4d'],
  dark: ['#272c3a', '#6e2a55', '#d55e00', '#ffd98a'],
}

export const isDark = ({ surface }: Theme) => mixed(surface, surface, 0) < '#8'

export function colorAt(share: number, theme: Theme): string {
  const ramp = RAMPS[isDark(theme) ? 'dark' : 'light']
  const place = Math.min(share * (ramp.length - 1), ramp.length - 1.0001)
  return mixed(ramp[Math.floor(place)], ramp[Math.floor(place) + 1], place % 1)
}
