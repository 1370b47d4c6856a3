/** How the present tab's table is sorted, and which row is open. Both are in the address. */
import { computed } from 'vue'
import { useRoute } from 'vue-router'
import { flagParameter, textParameter } from '@/state/address'

const ofTab = (name: string) => `${useRoute().path.slice(1)}.${name}`

export function useOrder() {
  const [sort, isRising] = [textParameter(ofTab('sort')), flagParameter(ofTab('ascending'))]
  return computed({
    get: () => ({ key: sort.value, isAscending: isRising.value }),
    set: ({ key, isAscending }) => ([sort.value, isRising.value] = [key, isAscending]),
  })
}

export const useExpanded = () => textParameter(ofTab('row'))
