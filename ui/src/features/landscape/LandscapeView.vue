<script setup lang="ts">
/** The loss landscapes of some runs, side by side. */
import { ChevronDown, Pause, Play } from '@lucide/vue'
import { useRafFn } from '@vueuse/core'
import { computed, toRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import ChoiceList from '@/components/ChoiceList.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { offeredChoice } from '@/state/address'
import { useServer } from '@/state/server'
import LandscapeCard from './LandscapeCard.vue'
import { lossScale } from './scale'
import { MODES, SCALES, useLandscapeSettings } from './settings'

const EXAMPLE = `from mindinsight.landscape import loss_landscape

loss_landscape(net, lambda net: criterion(net(x), y), checkpoints, log_dir="runs/a")`
const [AUTOMATIC_RUNS, PLAY_MS, FINAL] = [2, 5000, 'final']

const [server, settings, { t }] = [useServer(), useLandscapeSettings(), useI18n()]
const holders = computed(() => server.names.filter((run) => server.runs.get(run)?.has_landscapes))
const { data: list, error } = useRequest(
  () => holders.value,
  () => holders.value,
  (_, signal) => body(api.GET('/api/landscapes', { signal })),
)
const offered = computed(() => list.value?.runs ?? [])
const chosen = computed(() => {
  const own = offered.value.filter(({ run }) => settings.runs.includes(run))
  return own.length ? own : offered.value.slice(0, AUTOMATIC_RUNS)
})
const runs = computed({
  get: () => chosen.value.map(({ run }) => run),
  set: (names) => (settings.runs = names),
})
const names = computed(() => [...new Set(chosen.value.flatMap((one) => one.names))])
const name = offeredChoice(toRef(settings, 'name'), names)

// A run that lacks the interval shows its first, and its card says which that is.
const { data: shown, error: failure } = useRequest(
  () =>
    chosen.value.map(({ run, names }) => ({
      run,
      name: names.includes(name.value) ? name.value : names[0],
    })),
  () => runs.value,
  (queries, signal) =>
    Promise.all(
      queries.map(async (query) => ({
        run: query.run,
        terrain: await body(api.GET('/api/landscape', { params: { query }, signal })),
      })),
    ),
)
const cards = computed(() =>
  (shown.value ?? []).map(({ run, terrain }, _, all) => ({
    run,
    terrain,
    scale: lossScale(
      settings.isApart ? [terrain] : all.map((one) => one.terrain),
      settings.scale === 'log',
    ),
  })),
)
const titleOf = (one: string) =>
  one === FINAL ? t('landscape.final') : t('landscape.interval', [one.replace('-', '–')])

const player = useRafFn(
  ({ delta }) => {
    settings.played = Math.min(Number((settings.played + delta / PLAY_MS).toFixed(4)), 1)
    if (settings.played === 1) player.pause()
  },
  { immediate: false },
)
function play() {
  if (player.isActive.value) return player.pause()
  if (settings.played === 1) settings.played = 0
  player.resume()
}
</script>

<template>
  <PendingState v-if="error || !list" :error />
  <EmptyState v-else-if="!offered.length" :title="$t('landscape.none')">
    <CodeBlock class="example" :code="EXAMPLE" />
    <ImportNotes :diagnostics="list.diagnostics" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <PopoverPanel :title="$t('landscape.runs')">
        <template #trigger>
          <button class="button">
            <span class="muted">{{ $t('landscape.runs') }}</span>
            {{ runs.length }} / {{ offered.length }}<ChevronDown class="muted" />
          </button>
        </template>
        <div class="stack">
          <ChoiceList
            v-model="runs"
            :options="offered.map(({ run }) => run)"
            :label="$t('common.search')"
            multiple
          />
          <label class="row">
            <input v-model="settings.isApart" type="checkbox" />{{ $t('landscape.apart') }}
          </label>
        </div>
      </PopoverPanel>
      <select v-model="name" class="field" :aria-label="$t('tabs.landscape')">
        <option v-for="one in names" :key="one" :value="one">{{ titleOf(one) }}</option>
      </select>
      <SegmentedControl
        v-model="settings.mode"
        :label="$t('landscape.mode')"
        :choices="MODES"
        names="landscapeModes"
      />
      <SegmentedControl
        v-model="settings.scale"
        :label="$t('landscape.scale')"
        :choices="SCALES"
        names="lossScales"
      />
      <div v-if="cards.some(({ terrain }) => terrain.path.length)" class="row">
        <IconButton
          :icon="player.isActive.value ? Pause : Play"
          :label="$t(player.isActive.value ? 'landscape.pause' : 'landscape.play')"
          @click="play"
        />
        <input
          v-model.number="settings.played"
          type="range"
          min="0"
          max="1"
          step="0.01"
          :aria-label="$t('landscape.path')"
        />
      </div>
      <template v-if="settings.mode === 'surface'">
        <LabelledSlider
          v-model="settings.turn"
          :label="$t('landscape.turn')"
          :min="-180"
          :max="180"
          :step="5"
          :shown="`${Math.round(settings.turn)}°`"
        />
        <LabelledSlider
          v-model="settings.tilt"
          :label="$t('landscape.tilt')"
          :min="0"
          :max="90"
          :step="2"
          :shown="`${Math.round(settings.tilt)}°`"
        />
      </template>
      <ImportNotes :diagnostics="list.diagnostics" />
    </div>
    <PendingState v-if="failure || !cards.length" :error="failure" />
    <div v-else class="cards scrolls">
      <LandscapeCard
        v-for="card in cards"
        :key="card.run"
        v-bind="card"
        :title="titleOf(card.terrain.name)"
      />
    </div>
  </template>
</template>

<style scoped>
.example {
  color: var(--text);
  text-align: left;
}
.cards {
  display: grid;
  grid-auto-rows: minmax(400px, 1fr);
  grid-template-columns: repeat(auto-fit, minmax(400px, 1fr));
  gap: 12px;
  padding: 12px 16px 16px;
}
.cards > :only-child {
  justify-self: center;
  width: min(100%, 130vh);
}
[type='range'] {
  width: 120px;
  accent-color: var(--accent);
}
</style>
