<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body, type Schemas } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { column, shown } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatBytes, formatCount, formatNanoseconds } from '@/lib/format'
import { extent, padded } from '@/plot/ranges'
import { choiceParameter, offeredChoice } from '@/state/address'
import CurveCard from './CurveCard.vue'
import FigureTiles from '@/components/FigureTiles.vue'
import { PART_COLORS } from './palette'
import RowLinks from './RowLinks.vue'
import { useProfileSettings } from './settings'
import { useProfileRequest, useProfiles, type Facts } from './useProfiles'

defineProps<{ facts: Facts }>()

const LISTS = ['operators', 'alive', 'components'] as const

const { t } = useI18n()
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const query = () => ({
  ...profiles.chosen,
  device: settings.device || undefined,
  moment: settings.moment,
})
const { data, error } = useProfileRequest(query, (query, signal) =>
  body(api.GET('/api/profile/memory', { params: { query }, signal })),
)
const everything = () =>
  body(api.GET('/api/profile/memory', { params: { query: { ...query(), complete: true } } }))
const memory = computed(() => data.value!.memory)
const offered = computed(() => LISTS.filter((name) => memory.value[name].length))
const list = offeredChoice(choiceParameter('profile.list', LISTS), offered)

/** A snapshot without times counts its events instead. */
const timeText = (time: number) =>
  memory.value.is_ordered ? t('memory.event', [formatCount(time)]) : formatNanoseconds(time, 6)

const tiles = computed(() => {
  const own = memory.value
  const at = (time: number) => t('memory.at', [timeText(time)])
  return [
    { label: t('memory.peak'), value: formatBytes(own.peak_bytes), note: at(own.peak_ns) },
    { label: t('memory.peakReserved'), value: shown('bytes', own.peak_reserved_bytes) },
    { label: t('memory.capacity'), value: shown('bytes', own.capacity_bytes) },
    {
      label: t('memory.allocated'),
      value: settings.moment === undefined ? undefined : formatBytes(own.allocated_bytes),
      note: at(own.moment_ns),
    },
    {
      label: t('memory.unexplained'),
      value: shown('bytes', (own.operators.length && own.unexplained_bytes) || null),
      help: t('memory.unexplainedHelp'),
    },
  ]
})
const curvesOf = (chart: string, curves: Schemas['SampledCurve'][]) =>
  curves
    .filter((curve) => curve.chart === chart)
    .map((curve) => (chart === 'total' ? { ...curve, name: t(`memory.${curve.name}`) } : curve))
const charts = computed(() =>
  ['total', 'component']
    .map((chart) => ({
      title: t(`memory.${chart}Chart`),
      curves: curvesOf(chart, data.value!.curves),
      allCurves: async () => curvesOf(chart, (await everything()).curves),
    }))
    .filter(({ curves }) => curves.length),
)
const allRows = async (name = list.value) => (await everything()).memory[name]
const range = computed(() => padded(extent(data.value!.curves[0]?.x ?? []) ?? [0, 1], false, 0.005))
const columns = computed(() => {
  const size = (key: string, title?: string) =>
    column(key, 'bytes', { bar: PART_COLORS.compute, title })
  const time = (key: string) => column(key, 'time', { text: timeText })
  return {
    operators: [
      column('name', 'text'),
      size('alive_bytes'),
      column('count', 'count', { title: t('memory.allocations') }),
      column('bytes', 'bytes', { title: t('memory.inAll') }),
    ],
    alive: [
      column('name', 'text'),
      column('stack', 'text'),
      size('bytes'),
      time('start_ns'),
      time('end_ns'),
    ],
    components: [column('name', 'text'), size('bytes'), column('peak_bytes', 'bytes')],
  }[list.value]
})
const count = computed(
  () =>
    ({
      operators: data.value!.operator_count,
      alive: data.value!.alive_count,
      components: undefined,
    })[list.value],
)

function chooseDevice(event: Event) {
  ;[settings.device, settings.moment] = [(event.target as HTMLSelectElement).value, undefined]
}
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <div class="row top">
        <label class="muted">
          {{ $t('memory.device') }}
          <select class="field" :value="memory.device" @change="chooseDevice">
            <option v-for="name in memory.devices" :key="name">{{ name }}</option>
          </select>
        </label>
        <FigureTiles class="grow" :tiles />
      </div>
      <div class="side-by-side">
        <CurveCard
          v-for="{ title, curves, allCurves } in charts"
          :key="`${title} ${memory.device} ${settings.steps}`"
          class="chart"
          :title
          :note="$t('memory.chartHelp')"
          :curves
          :all-curves
          :across="memory.is_ordered ? 'count' : 'nanoseconds'"
          :range
          :marked="memory.moment_ns"
          is-memory
          @pick="settings.moment = Math.round($event)"
        />
      </div>
      <LocalTable
        v-if="list"
        class="fills"
        :title="$t('profileViews.memory')"
        :columns
        :rows="memory[list]"
        :count
        :all-rows
        sortable
      >
        <template #controls>
          <SegmentedControl
            v-model="list"
            :label="$t('profile.groupBy')"
            :choices="offered"
            names="memoryLists"
          />
          <span class="muted">
            {{
              settings.moment === undefined
                ? $t('memory.atPeak')
                : $t('memory.at', [timeText(memory.moment_ns)])
            }}
          </span>
          <button
            v-if="settings.moment !== undefined"
            class="link"
            @click="settings.moment = undefined"
          >
            {{ $t('memory.toPeak') }}
          </button>
        </template>
        <template v-if="list !== 'components'" #details="{ row }">
          <code>{{ row.name }}</code>
          <pre v-if="row.stack" class="muted" tabindex="0">{{ row.stack }}</pre>
          <RowLinks
            :facts
            :name="String(row.name)"
            :views="{ timeline: {}, operators: { by: 'shape' } }"
          />
        </template>
      </LocalTable>
    </template>
  </PanelPage>
</template>

<style scoped>
.top {
  gap: 12px;
}
label {
  display: grid;
  gap: 3px;
}
select {
  min-width: 110px;
  color: var(--text);
}
</style>
