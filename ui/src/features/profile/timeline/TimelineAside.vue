<script setup lang="ts">
import { refDebounced } from '@vueuse/core'
import { computed, toRef } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { formatNanoseconds } from '@/lib/format'
import { useProfileSettings } from '../settings'
import { useProfileRequest, useProfiles, type Facts } from '../useProfiles'
import PathSummary from './PathSummary.vue'
import SliceDetails from './SliceDetails.vue'
import TallyList from './TallyList.vue'
import { PANELS, type Timeline } from './useTimeline'

const { timeline, facts } = defineProps<{ timeline: Timeline; facts?: Facts }>()
const emit = defineEmits<{ find: [name: string] }>()

const DRAGGING_MS = 120
const HINTS = ['zoom', 'pan', 'choose', 'range', 'fit', 'whole']

const [settings, profiles] = [useProfileSettings(), useProfiles()]
const { panel, chosen, sliceError } = timeline
const offered = computed(() =>
  PANELS.filter(
    (name) => (name !== 'idle' || facts?.has_device) && (name !== 'path' || facts?.steps.length),
  ),
)

const range = refDebounced(toRef(settings, 'range'), DRAGGING_MS)
const inRange = useProfileRequest(
  () =>
    range.value && {
      ...timeline.source.value,
      start: Math.round(range.value[0]),
      end: Math.round(range.value[1]),
    },
  (query, signal) => body(api.GET('/api/profile/range', { params: { query }, signal })),
)
const idle = useProfileRequest(
  () => (panel.value === 'idle' ? { ...profiles.chosen, table: 'idle' as const } : undefined),
  (query, signal) => body(api.GET('/api/profile/table', { params: { query }, signal })),
)
const reasons = computed(() => idle.data.value?.rows as Schemas['Tally'][] | undefined)
const error = computed(
  () =>
    ({ slice: sliceError, range: inRange.error, idle: idle.error, path: undefined })[panel.value]
      ?.value,
)
</script>

<template>
  <aside class="stack" :aria-label="$t('timeline.aside')">
    <SegmentedControl
      v-model="panel"
      :label="$t('timeline.aside')"
      :choices="offered"
      names="timelinePanels"
    />
    <p v-if="error" class="error" role="alert">{{ error }}</p>
    <PathSummary v-else-if="panel === 'path'" :timeline />
    <template v-else-if="panel === 'idle'">
      <p class="muted">{{ $t(reasons?.length === 0 ? 'timeline.noIdle' : 'timeline.idleHelp') }}</p>
      <TallyList v-if="reasons" :tallies="reasons" @choose="emit('find', $event.name)" />
      <dl class="stack muted">
        <div v-for="{ name } in reasons" :key="name">
          <dt>{{ $t(`reasons.${name}`) }}</dt>
          <dd>{{ $t(`reasonHelp.${name}`) }}</dd>
        </div>
      </dl>
    </template>
    <template v-else-if="panel === 'range' && settings.range">
      <h3>
        {{ $t('timeline.range', [formatNanoseconds(settings.range[1] - settings.range[0])]) }}
      </h3>
      <TallyList
        v-if="inRange.data.value"
        :tallies="inRange.data.value.tallies"
        @choose="settings.search = $event.name"
      />
    </template>
    <SliceDetails
      v-else-if="panel === 'slice' && chosen"
      :slice="chosen"
      :facts
      @reveal="timeline.reveal"
    />
    <dl v-else class="pairs hints">
      <template v-for="hint in HINTS" :key="hint">
        <dt>{{ $t(`timelineHints.${hint}`) }}</dt>
        <dd>{{ $t(`timelineHints.${hint}Keys`) }}</dd>
      </template>
    </dl>
  </aside>
</template>

<style scoped>
aside {
  flex: none;
  width: clamp(300px, 22vw, 420px);
  padding: 10px 12px;
  overflow: auto;
  border-left: 1px solid var(--border);
  background: var(--surface);
  overflow-wrap: anywhere;
}
.segments {
  align-self: start;
}
.stack dt {
  color: var(--text);
}
.hints {
  grid-template-columns: 96px 1fr;
  row-gap: 6px;
}
.hints dd {
  color: var(--muted);
}
</style>
