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

/** Rows of numbers under a header of our own. Users' names are exported by the server. */
export function downloadCsv(rows: (string | number | null)[][], title: string) {
  const text = rows.map((row) => `${row.join(',')}\n`).join('')
  download(new Blob([text], { type: 'text/csv' }), title, 'csv')
}
