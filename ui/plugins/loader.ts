import type { Plugin } from 'vite'

/**
 * Replaces the page's script and style tags with a small loader.
 *
 * Behind a proxy the page may be opened as `/tb/0`, where relative addresses would resolve
 * against `/tb/`. The loader adds the slash before anything is fetched. It also takes the token
 * out of the address, so that a copied link does not carry it.
 */
export function loader(): Plugin {
  return {
    name: 'mindinsight:loader',
    apply: 'build',
    transformIndexHtml: {
      order: 'post',
      handler(html) {
        const script = /\s*<script type="module"[^>]* src="([^"]+)"><\/script>/.exec(html)
        const style = /\s*<link rel="stylesheet"[^>]* href="([^"]+)">/.exec(html)
        if (!script || !style) throw new Error('The built page has no script or no style sheet.')
        const code = [
          `history.replaceState(null, '', location.pathname.replace(/\\/?$/, '/') + location.hash)`,
          `const add = (name, values) => document.head.append(Object.assign(document.createElement(name), values))`,
          `add('link', { rel: 'stylesheet', href: '${style[1]}', onload: () => add('script', { type: 'module', src: '${script[1]}' }) })`,
          `add('link', { rel: 'modulepreload', href: '${script[1]}' })`,
        ]
        return html
          .replace(style[0], '')
          .replace(script[0], () => `\n    <script>{${code.join('; ')}}</script>`)
      },
    },
  }
}
