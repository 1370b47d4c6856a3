import { useRouter, type RouteLocationRaw } from 'vue-router'
import { VIEWS } from '@/router'
import { useAddress } from '@/state/address'

/**
 * Where a finding's link leads. It sets all of its own tab's settings, and leaves the others'.
 * The views of series share theirs, and a filter or an axis would hide what is to be shown.
 */
export function useLinks() {
  const [router, address] = [useRouter(), useAddress()]
  return (link: string): RouteLocationRaw => {
    const { path, query } = router.resolve(link)
    if (VIEWS.some((view) => view.path === path)) return { path, query }
    return {
      path,
      query: { ...address.without(`${path.slice(1)}.`), details: undefined, ...query },
    }
  }
}
