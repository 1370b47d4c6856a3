<script setup lang="ts">
/** From a point of a chart to all else that its run has for that step. */
import { PopoverAnchor, PopoverContent, PopoverPortal, PopoverRoot } from 'reka-ui'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import RunSwatch from '@/components/RunSwatch.vue'
import { formatCount } from '@/lib/format'
import { VIEWS } from '@/router'
import { textParameter } from '@/state/address'
import { useNotebook } from '@/state/notebook'
import { useTags } from '@/state/tags'
import { inTab, link } from './places'
import RecordingLink from './RecordingLink.vue'
import { useSources } from './useSources'

export interface Pick {
  run: string
  step: number
  clientX: number
  clientY: number
}

const { run, step, clientX, clientY } = defineProps<Pick>()
const emit = defineEmits<{ close: [] }>()
const [tags, notebook, sources, target] = [useTags(), useNotebook(), useSources(), useLinks()]

const details = textParameter('details')

const MOST_RECORDINGS = 6

const anchor = computed(() => ({ getBoundingClientRect: () => new DOMRect(clientX, clientY) }))
const views = computed(() => {
  const settings = {
    image: { step },
    tensor: { 'tensor.step': step },
    histogram: { steps: `-1~${step}` },
    text: {},
  }
  return VIEWS.flatMap(({ kind, path }) =>
    kind !== 'scalar' && tags.has(run, kind)
      ? [{ name: kind, link: link(path, { run, ...settings[kind] }) }]
      : [],
  )
})
const own = computed(() => sources.of(run))
const links = computed(() => [
  ...views.value,
  ...(own.value.some(({ tab }) => tab === 'graph')
    ? [{ name: 'graph', link: inTab('graph', { run }) }]
    : []),
])
const recordings = computed(() =>
  own.value.filter((one) => one.tab !== 'graph').slice(0, MOST_RECORDINGS),
)

function showDetails() {
  details.value = run
  emit('close')
}
</script>

<template>
  <PopoverRoot open @update:open="emit('close')">
    <PopoverAnchor :reference="anchor" as="template" />
    <PopoverPortal>
      <PopoverContent
        class="step-menu floating"
        align="start"
        :side-offset="10"
        :collision-padding="8"
        :aria-label="$t('common.atStep', [formatCount(step)])"
      >
        <h3 class="row">
          <RunSwatch :run />
          <span class="clipped">{{ notebook.labelOf(run) }}</span>
          <span class="muted figure">{{ $t('common.atStep', [formatCount(step)]) }}</span>
        </h3>
        <RouterLink v-for="one in links" :key="one.name" :to="target(one.link)">
          {{ $t(`tabs.${one.name}`) }}
        </RouterLink>
        <RecordingLink v-for="one in recordings" :key="one.tab + one.name" :source="one" :step />
        <button @click="showDetails">{{ $t('palette.details') }}</button>
      </PopoverContent>
    </PopoverPortal>
  </PopoverRoot>
</template>

<style>
.step-menu {
  min-width: 220px;
  max-width: 400px;
  padding: 4px;
}
.step-menu > * {
  display: flex;
  align-items: center;
  gap: 8px;
  width: 100%;
  height: 28px;
  padding: 0 8px;
  border-radius: 5px;
  color: inherit;
  text-decoration: none;
}
.step-menu > :is(a, button):hover {
  background: var(--hover);
}
</style>
