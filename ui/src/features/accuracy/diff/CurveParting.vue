<script setup lang="ts">
/** Where two curves part: the figures, both curves, and their difference. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import SegmentedControl from '@/components/SegmentedControl.vue'
import FigureTiles, { type Tile } from '@/components/FigureTiles.vue'
import { formatCount, formatValue } from '@/lib/format'
import { useAppearance } from '@/state/appearance'
import LinesCard from './LinesCard.vue'
import { MEASURES, SIDES, useDiffSettings } from './settings'

type Curve = Schemas['DiffCurve']

const { curve, isCovered, wholeCurve } = defineProps<{
  curve: Curve
  isCovered: boolean
  wholeCurve: () => Promise<Curve>
}>()

const [{ t }, appearance, settings] = [useI18n(), useAppearance(), useDiffSettings()]

const percent = (share: number | null) => (share ? `${formatValue(share * 100, 3)} %` : undefined)
const step = (number: number | null) => (number === null ? undefined : t('common.atStep', [number]))

const endsWorse = computed(() => {
  if (curve.figures.ends_worse) return t('diff.yes')
  return t(curve.figures.ends_worse === false && isCovered ? 'diff.no' : 'diff.unknown')
})

const tiles = computed((): Tile[] => {
  const own = curve.figures
  const leftOut = own.target_only + own.golden_only
  const never = t(isCovered ? 'diff.never' : 'diff.notSoFar')
  const [mean, max] = (['mean', 'max'] as const).map((name) => ({
    label: t(`diff.${name}`),
    value: formatValue(own[`${name}_absolute`], 3),
    note: percent(own[`${name}_relative`]),
  }))
  return [
    {
      label: t('diff.parting'),
      value: step(own.parting_step) ?? never,
      help: t('diff.partingHelp'),
    },
    { label: t('diff.rejoining'), value: step(own.rejoining_step) },
    { label: t('diff.nonFinite'), value: step(own.non_finite_step) },
    { label: t('diff.unequal'), value: step(own.first_unequal_step) ?? never },
    { label: t('diff.endsWorse'), value: endsWorse.value },
    mean,
    max,
    {
      label: t('diff.compared'),
      value: formatCount(own.count),
      note: leftOut ? t('diff.ofSteps', [formatCount(own.count + leftOut)]) : undefined,
    },
  ]
})

function both(curve: Curve) {
  const [ours, theirs] = SIDES.map((side) => appearance.colorOf(settings[side].run))
  const colors = ours === theirs ? [appearance.colorOf(1), appearance.colorOf(0)] : [ours, theirs]
  return SIDES.map((side, place) => ({
    label: t(`diff.${side}`),
    color: colors[place],
    values: curve[side].map(Number),
  }))
}
const isRelative = computed(() => settings.measure === 'relative')
const apart = (curve: Curve) => [
  {
    label: t(isRelative.value ? 'diff.relativeLine' : 'diff.absoluteLine'),
    color: appearance.theme.accent,
    values: curve[settings.measure].map((value) => Number(value) * (isRelative.value ? 100 : 1)),
  },
]
async function allLines(linesOf: typeof apart) {
  const whole = await wholeCurve()
  return { steps: whole.step, lines: linesOf(whole) }
}
const limit = computed(() => curve.figures.tolerance * 100)
const title = computed(() =>
  [...new Set([curve.figures.tag, curve.figures.golden_tag])].join(' · '),
)
</script>

<template>
  <div class="stack parting">
    <FigureTiles :tiles />
    <div class="charts">
      <LinesCard :title :curve :lines="both(curve)" :all-lines="() => allLines(both)" />
      <LinesCard
        :title="$t('diff.difference')"
        :curve
        :lines="apart(curve)"
        :all-lines="() => allLines(apart)"
        :levels="isRelative ? [-limit, limit] : [0]"
      >
        <SegmentedControl
          v-model="settings.measure"
          :choices="MEASURES"
          names="diffMeasures"
          :label="$t('diff.difference')"
        />
      </LinesCard>
    </div>
  </div>
</template>

<style scoped>
.parting,
.charts {
  gap: 12px;
}
.charts {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(420px, 1fr));
}
</style>
