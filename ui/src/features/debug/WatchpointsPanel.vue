<script setup lang="ts">
/** The watchpoints, and their hits over all steps and ranks. */
import { Plus, RotateCcw } from '@lucide/vue'
import { refDebounced } from '@vueuse/core'
import { computed, shallowRef, toRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import IconButton from '@/components/IconButton.vue'
import SearchInput from '@/components/SearchInput.vue'
import { column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { failureText } from '@/state/notices'
import { useDebugSettings } from './settings'
import { parameterText } from './texts'
import { useDumpRequest, useDumps } from './useDumps'
import { useWatchpoints, type Watchpoint } from './useWatchpoints'
import WatchpointEditor from './WatchpointEditor.vue'
import WatchpointItem from './WatchpointItem.vue'

const TYPING_MS = 200

const [settings, dumps, watchpoints] = [useDebugSettings(), useDumps(), useWatchpoints()]
const [search, { t }] = [refDebounced(toRef(settings, 'search'), TYPING_MS), useI18n()]
const hitsRequest = () =>
  watchpoints.list && {
    name: dumps.name!,
    watchpoints: watchpoints.list,
    place: settings.watchpoint,
    search: search.value,
  }
const { data, error } = useDumpRequest(hitsRequest, async (asked, signal) => ({
  checked: asked.watchpoints,
  ...(await body(api.POST('/api/dump/hits', { body: asked, signal }))),
}))
/** The last answer stays while the next is worked out, but its counts may be of other watchpoints. */
const tallies = computed(() =>
  JSON.stringify(data.value?.checked) === JSON.stringify(watchpoints.list)
    ? data.value?.tallies
    : undefined,
)
const rowsOf = (hits: Schemas['ListedHit'][], checked: Watchpoint[]) =>
  hits.map(({ watchpoint, hit }) => ({
    ...hit,
    condition: t(`conditions.${checked[watchpoint].condition}`),
    threshold: hit.met.map((one) => parameterText(one.parameter, one.threshold)).join(', '),
    actual: hit.met[0].actual,
  }))
const rows = computed(() => (data.value ? rowsOf(data.value.hits, data.value.checked) : []))
async function allRows() {
  const request = { ...hitsRequest()!, complete: true }
  const { hits } = await body(api.POST('/api/dump/hits', { body: request }))
  return rowsOf(hits, request.watchpoints)
}
const columns = () => [
  column('name', 'text', { title: t('debug.call') }),
  column('step', 'step', { title: t('common.step') }),
  ...(dumps.ranks.length > 1 ? [column('rank', 'step', { title: t('debug.rank') })] : []),
  column('condition', 'text', { title: t('watch.condition') }),
  column('threshold', 'text', { title: t('watch.threshold') }),
  column('actual', 'value', { title: t('watch.actual') }),
]

const fresh = (nodes: string[]): Watchpoint => ({
  ...{ condition: 'tensor_too_large', parameters: {}, nodes, types: [] },
  ...{ is_lenient: false, is_on: true },
})
/** Without a place it is a new one. */
const edited = shallowRef<{ watchpoint: Watchpoint; place?: number } | undefined>(
  settings.watched ? { watchpoint: fresh([settings.watched]) } : undefined,
)

const refusal = shallowRef<string>()
let isSaving = false

// The chosen watchpoint is known by its place, which another one takes when the list changes.
watch(
  () => watchpoints.list?.length,
  (_, earlier) => earlier !== undefined && (settings.watchpoint = undefined),
)

function close() {
  ;[edited.value, settings.watched, refusal.value] = [undefined, '', undefined]
}

async function save(watchpoint: Watchpoint) {
  if (isSaving) return // A double click would add it twice.
  isSaving = true
  const { watchpoint: old, place } = edited.value!
  try {
    if (place === undefined) await watchpoints.add(watchpoint)
    else await watchpoints.replace(old, watchpoint, place)
    close()
  } catch (failure) {
    refusal.value = failureText(failure)
  }
  isSaving = false
}
</script>

<template>
  <div class="split">
    <section class="card" :aria-label="$t('debugViews.watchpoints')">
      <header class="row">
        <h3 class="grow">{{ $t('debugViews.watchpoints') }}</h3>
        <IconButton :icon="RotateCcw" :label="$t('watch.restore')" @click="watchpoints.reset" />
        <button class="button" @click="edited = { watchpoint: fresh([]) }">
          <Plus />{{ $t('watch.add') }}
        </button>
      </header>
      <p v-if="watchpoints.error" class="error" role="alert">{{ watchpoints.error }}</p>
      <ul class="scrolls">
        <WatchpointItem
          v-for="(watchpoint, place) in watchpoints.list"
          :key="place"
          :watchpoint
          :tally="tallies?.[place]"
          :is-chosen="settings.watchpoint === place"
          @choose="settings.watchpoint = settings.watchpoint === place ? undefined : place"
          @switch="watchpoints.switchTo(watchpoint, place, $event)"
          @edit="edited = { watchpoint, place }"
          @remove="watchpoints.remove(watchpoint, place)"
        />
      </ul>
    </section>
    <div v-if="error || !data" class="card">
      <EmptyState :title="error ?? $t('watch.checking')" :busy="!error" />
    </div>
    <LocalTable
      v-else
      :class="{ stale: !tallies }"
      :title="$t('watch.hits')"
      :columns="columns()"
      :rows
      :count="data.count"
      :all-rows
    >
      <template #controls>
        <h3>{{ $t('watch.hits') }}</h3>
        <SearchInput
          v-model="settings.search"
          :label="$t('debug.searchCalls')"
          :title="$t('watch.searchHelp')"
        />
      </template>
      <template #first="{ row }">
        <RouterLink
          class="link"
          :to="
            settings.to('inspect', {
              call: row.name,
              step: row.step,
              rank: row.rank,
              tensor: `output:${row.slot}`,
            })
          "
        >
          {{ row.name }}
        </RouterLink>
      </template>
    </LocalTable>
    <WatchpointEditor
      v-if="edited && watchpoints.list"
      :watchpoint="edited.watchpoint"
      :refusal
      @save="save"
      @close="close"
    />
  </div>
</template>

<style scoped>
.split {
  display: grid;
  flex: 1;
  grid-template: minmax(0, 1fr) / clamp(340px, 30%, 480px) minmax(0, 1fr);
  gap: 12px;
  min-height: 0;
  padding: 12px 16px 16px;
}
header {
  flex: none;
  padding: 6px 6px 6px 12px;
}
.error {
  padding: 0 12px 8px;
}
.stale {
  opacity: 0.6;
}
</style>
