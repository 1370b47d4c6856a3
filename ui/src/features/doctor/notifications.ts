import { useStorage } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, watch } from 'vue'
import { useRouter } from 'vue-router'
import { claimsOf, ruleTitle, type Claim } from '@/lib/findings'
import { storage } from '@/lib/storage'
import { useServer } from '@/state/server'
import { useDiagnosis } from './useDiagnosis'

const MOST_REMEMBERED = 5000
const isWorthTelling = ({ severity, rule }: Claim) => severity !== 'info' || rule === 'stalled'

/** The browser's notifications. What was there when they were switched on is not told. */
export const useNotifications = defineStore('notifications', () => {
  const [server, router] = [useServer(), useRouter()]
  const isOffered = 'Notification' in window
  const permission = ref(isOffered ? Notification.permission : 'denied')
  const isWanted = useStorage('mindinsight.notify', false, storage, { writeDefaults: false })
  const isOn = computed(() => isWanted.value && permission.value === 'granted')
  const { data } = useDiagnosis(() => (isOn.value ? null : undefined), false)

  const storageKey = () => `mindinsight.told:${server.status?.base_dir}`
  watch(data, (answer) => {
    if (!answer || !isOn.value || server.status?.is_loading) return
    // It is read anew each time, since another tab may have told of something meanwhile.
    const stored = storage.getItem(storageKey())
    if (stored === null && !answer.is_complete) return
    const told = new Set(stored?.split(' '))
    for (const account of answer.accounts) {
      const fresh = claimsOf(account).filter(
        (claim) => isWorthTelling(claim) && !told.has(`${claim.id}:${claim.severity}`),
      )
      for (const { id, severity } of fresh) told.add(`${id}:${severity}`)
      if (fresh.length && stored !== null) tell(account.run, fresh)
    }
    storage.setItem(storageKey(), [...told].slice(-MOST_REMEMBERED).join(' '))
  })

  function tell(run: string, claims: Claim[]) {
    const last = claims.at(-1)!
    const body = claims.map(({ message }) => message).join('\n')
    new Notification(`${run}: ${ruleTitle(last.rule)}`, { body, tag: last.id }).onclick = () => {
      window.focus()
      void router.push(last.link)
    }
  }

  async function toggle() {
    storage.removeItem(storageKey())
    isWanted.value = !isOn.value
    if (isWanted.value) permission.value = await Notification.requestPermission()
  }
  return { isOn, toggle, isRefused: computed(() => permission.value === 'denied') }
})
