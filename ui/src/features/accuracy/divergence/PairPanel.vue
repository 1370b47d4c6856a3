<script setup lang="ts">
/** One pair of calls: both source lines, the figures of their tensors, and the elements. */
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body, type Schemas } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import EmptyState from '@/components/EmptyState.vue'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import FigureTable from '@/components/tables/FigureTable.vue'
import SourceCard from '@/features/debug/SourceCard.vue'
import SliceInput from '@/features/tensors/SliceInput.vue'
import { formatValue } from '@/lib/format'
import { choiceParameter } from '@/state/address'
import PairHeading from './PairHeading.vue'
import PlaneCard from './PlaneCard.vue'
import { useDivergenceSettings } from './settings'
import { amount, named, own } from './texts'
import { useComparison, useComparisonRequest } from './useComparison'

const [SIDES, FORMS] = [['target', 'golden'] as const, ['heat', 'table'] as const]

const [settings, comparison, { t }] = [useDivergenceSettings(), useComparison(), useI18n()]
const form = choiceParameter('accuracy.form', FORMS)
const shownSlice = ref<string | undefined>('')

const { data, error } = useComparisonRequest(
  () => comparison.calls && { ...comparison.frame!, position: comparison.position },
  async (query, signal) => {
    const { step, rank, golden_step, golden_rank } = comparison.outcome!
    const frames = {
      target: { name: comparison.target, step: step!, rank },
      golden: { name: comparison.golden, step: golden_step!, rank: golden_rank },
    }
    const details = await body(api.GET('/api/comparison/call', { params: { query }, signal }))
    return { ...details, frames, position: query.position }
  },
)
const tensors = computed(() => data.value?.pair.tensors ?? [])
/** By default it is the tensor that gave the call its verdict. */
const place = computed(() => {
  if (tensors.value[settings.tensor ?? -1]) return settings.tensor!
  return Math.max(
    tensors.value.findLastIndex(({ error }) => error === data.value!.pair.error),
    0,
  )
})
const isStored = computed(() => SIDES.every((side) => tensors.value[place.value]?.[side].is_stored))

const typeOf = ({ dtype, shape }: Schemas['Compared']) => `${dtype}[${shape.join(', ')}]`
const rows = computed(() =>
  tensors.value.map((one, at) => ({
    ...one,
    ...one.metrics,
    at,
    tensor: t(`tensorSides.${one.side}`, [one.target.slot]),
    target_type: typeOf(one.target),
    golden_type: typeOf(one.golden) === typeOf(one.target) ? null : typeOf(one.golden),
    error: amount(one.error),
  })),
)
const columns = () => [
  ...['tensor', 'target_type', 'golden_type'].map((key) => own(key, 'text')),
  named('verdict', 'callVerdicts'),
  named('basis', 'bases'),
  ...['error', 'allowed', 'max_absolute', 'mean_ulps'].map((key) => own(key, 'value')),
  own('cosine', 'value', { text: (cosine: number) => formatValue(cosine, 7) }),
  own('thousandth', 'share'),
]
</script>

<template>
  <PanelPage :is-loading="!data" :error="error ?? comparison.callsError">
    <PairHeading>
      <template v-if="isStored">
        <SliceInput
          v-model="settings.slice"
          :shown="shownSlice"
          :is-invalid="shownSlice === undefined"
        />
        <SegmentedControl
          v-model="form"
          :label="$t('tensors.display')"
          :choices="FORMS"
          names="displays"
        />
      </template>
    </PairHeading>
    <div class="columns sources">
      <template v-for="side in SIDES" :key="side">
        <SourceCard
          v-if="data![side]?.line"
          :frame="data!.frames[side]"
          :line="data![side]!.line!"
          :is-fault="data!.pair.verdict === 'makes' && side === 'target'"
        >
          <span v-if="data![side]!.settings" class="chip clipped" :title="data![side]!.settings">
            {{ data![side]!.settings }}
          </span>
          <span class="chip accent">{{ $t(`comparison.${side}`) }}</span>
        </SourceCard>
        <DataCard v-else :title="$t(`comparison.${side}`)" :is-loading="false">
          <EmptyState :title="$t(data![side] ? 'comparison.noLine' : 'comparison.lacks')" />
        </DataCard>
      </template>
    </div>
    <section v-if="tensors.length" class="card tensors" :aria-label="$t('debug.tensors')">
      <FigureTable :columns="columns()" :rows>
        <template #first="{ row }">
          <button
            class="link"
            :aria-pressed="row.at === place"
            @click="[settings.tensor, settings.slice] = [row.at as number, '']"
          >
            {{ row.tensor }}
          </button>
        </template>
      </FigureTable>
    </section>
    <p v-else class="muted">{{ $t('comparison.noTensors') }}</p>
    <div v-if="isStored" class="columns planes">
      <PlaneCard
        v-for="part in [...SIDES, 'difference'] as const"
        :key="part"
        :part
        :position="data!.position"
        :tensor="place"
        :is-heat="form === 'heat'"
        @sliced="part === 'golden' && (shownSlice = $event)"
      />
    </div>
    <p v-else-if="tensors.length" class="muted">{{ $t('comparison.onlyStatistics') }}</p>
  </PanelPage>
</template>

<style scoped>
.columns {
  display: grid;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  grid-template-rows: minmax(0, 1fr);
  gap: 12px;
}
.columns.sources {
  flex: 1 0 140px;
}
.columns.planes {
  flex: 2 0 220px;
}
.tensors {
  max-height: 200px;
}
.tensors :deep(tr:has([aria-pressed='true'])) {
  background: var(--accent-soft);
}
</style>
