/** Handing files to the browser. */

export function download(content: Blob, title: string, extension: string) {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(content)
  link.download = `${title.replace(/[^\p{L}\p{N}.-]+/gu, '_').slice(0, 120)}.${extension}`
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

export function downloadCanvas(canvas: HTMLCanvasElement, title: string) {
  canvas.toBlob((png) => png && download(png, title, 'png'))
}

/** A spreadsheet would run a text that begins like a formula, so that gets an apostrophe. */
export function csvField(value: unknown): string {
  if (Array.isArray(value)) return csvField(value.join(', '))
  if (typeof value !== 'string' || /^-?Infinity$/.test(value)) return String(value ?? '')
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value
  return /[",;\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function downloadCsv(rows: unknown[][], title: string) {
  const text = rows.map((row) => `${row.map(csvField).join(',')}\n`).join('')
  download(new Blob([text], { type: 'text/csv' }), title, 'csv')
}
