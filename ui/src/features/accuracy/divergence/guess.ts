const TRUSTED = /gold|good|bench|ref|base|torch|gpu|cpu/i

function sharedFolders(one: string, other: string) {
  const [ours, theirs] = [one, other].map((name) => name.split('/'))
  return ours.findIndex((part, depth) => part !== theirs[depth])
}

/** The target and the golden dump that are most likely meant: two that lie closest together. */
export function likelyPair(names: string[]): [string, string] | undefined {
  const pairs = names.slice(1).map((name, at): [string, string] => [names[at], name])
  const nearness = ([one, other]: string[]) =>
    sharedFolders(one, other) + Number(TRUSTED.test(one) !== TRUSTED.test(other)) / 2
  const best = pairs.sort((a, b) => nearness(b) - nearness(a)).at(0)
  return best && (TRUSTED.test(best[0]) && !TRUSTED.test(best[1]) ? [best[1], best[0]] : best)
}
