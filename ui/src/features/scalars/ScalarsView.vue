<script setup lang="ts">
import { ZoomOut } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import CardGrid, { type Group } from '@/components/CardGrid.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import ModalDialog from '@/components/ModalDialog.vue'
import SearchInput from '@/components/SearchInput.vue'
import ViewLayout from '@/components/ViewLayout.vue'
import HomeFindings from '@/features/doctor/HomeFindings.vue'
import ReportButton from '@/features/doctor/ReportButton.vue'
import { groupedByPrefix, matcher } from '@/lib/names'
import { useGrouping } from '@/state/grouping'
import { useSelection } from '@/state/selection'
import { useTags } from '@/state/tags'
import AxisChoice from './AxisChoice.vue'
import GroupChoice from './GroupChoice.vue'
import ScalarCard from './ScalarCard.vue'
import { keyOf, useScalarSettings, type Chart } from './settings'
import ThresholdBanner from './ThresholdBanner.vue'

/** Smoothing matters most near 1, so the slider's stops are closest there. */
const WEIGHTS = [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999]

const grouping = useGrouping()
const { t } = useI18n()
const [tags, selection] = [useTags(), useSelection()]
const settings = useScalarSettings()

const byPrefix = computed(() =>
  groupedByPrefix(tags.of('scalar').filter(matcher(settings.query))).map(([prefix, list]) => ({
    id: `scalar:${prefix}`,
    title: prefix || t('views.ungrouped'),
    items: list.map((tag) => [tag]),
  })),
)
const groups = computed<Group<Chart>[]>(() => {
  const pinned = { id: 'pinned', title: t('scalars.pinned'), items: settings.pinned }
  return pinned.items.length ? [pinned, ...byPrefix.value] : byPrefix.value
})
const stop = computed({
  get: () => WEIGHTS.findIndex((weight) => weight >= settings.smoothing),
  set: (index) => (settings.smoothing = WEIGHTS[index]),
})

/** A report's charts run along the steps, so a zoom on another axis means nothing there. */
const reportContents = () => ({
  runs: selection.runs,
  charts: groups.value.flatMap(({ items }) => items),
  smoothing: settings.smoothing,
  zoom: settings.axis === 'step' ? settings.range : undefined,
  is_log: settings.allLogY,
  groups: grouping.isOn ? grouping.groups?.map(({ name, runs }) => ({ name, runs })) : [],
  middle: settings.middle,
  band: settings.band,
})
</script>

<template>
  <ViewLayout kind="scalar" :has-no-match="!groups.length">
    <template #toolbar>
      <SearchInput v-model="settings.query" :label="$t('views.filterTags')" />
      <LabelledSlider
        v-model="stop"
        :label="$t('scalars.smoothing')"
        :min="0"
        :max="WEIGHTS.length - 1"
        :step="1"
        :shown="String(settings.smoothing)"
      />
      <AxisChoice />
      <div class="row">
        <GroupChoice />
        <button
          class="button"
          :aria-pressed="settings.isLogX"
          :disabled="settings.axis === 'wall'"
          @click="settings.wantsLogX = !settings.wantsLogX"
        >
          {{ $t('scalars.logX') }}
        </button>
        <button class="button" :aria-pressed="settings.allLogY" @click="settings.toggleLogY()">
          {{ $t('scalars.logY') }}
        </button>
        <button
          class="button"
          :disabled="!settings.range"
          :aria-label="$t('common.resetZoom')"
          :title="`${$t('common.resetZoom')}. ${$t('common.zoomHelp')}`"
          @click="settings.range = undefined"
        >
          <ZoomOut />
        </button>
        <ReportButton :contents="reportContents" />
      </div>
    </template>
    <ThresholdBanner />
    <HomeFindings />
    <CardGrid v-slot="{ item }" :groups :key-of :card-width="400" :card-height="288">
      <ScalarCard :chart="item" />
    </CardGrid>
    <ModalDialog
      v-if="settings.full.length"
      :title="settings.full[0].join(', ')"
      @close="settings.full = []"
    >
      <ScalarCard :chart="settings.full[0]" is-full />
    </ModalDialog>
  </ViewLayout>
</template>
