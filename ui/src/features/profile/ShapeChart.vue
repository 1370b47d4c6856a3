<script setup lang="ts">
/** The time of one call against the size of its inputs. Each dot is one shape of one operator. */
import { computed } from 'vue'
import ChartCard from '@/components/ChartCard.vue'
import { formatCount, formatNanoseconds } from '@/lib/format'
import { placed, plot, type Plot, type Size } from '@/plot/axes'
import type { Pointer } from '@/plot/PlotCanvas.vue'
import { extent, padded } from '@/plot/ranges'
import { dots } from '@/plot/scene'
import { useAppearance } from '@/state/appearance'

export interface Sized {
  name: string
  shapes: string
  elements: number
  count: number
  host_total_ns: number
  device_total_ns: number
}

const props = defineProps<{ rows: Sized[]; allRows: () => Promise<Sized[]> }>()

const MOST_NAMES = 8

const appearance = useAppearance()
const names = computed(() => [...new Set(props.rows.map(({ name }) => name))].slice(0, MOST_NAMES))
function pointsOf(rows: Sized[]) {
  const key = rows.some((row) => row.device_total_ns) ? 'device_total_ns' : 'host_total_ns'
  return rows.map((row) => ({ ...row, time: row[key] / row.count })).filter(({ time }) => time)
}
const points = computed(() => pointsOf(props.rows.filter(({ name }) => names.value.includes(name))))
const legend = computed(() =>
  names.value.map((label, index) => ({ label, color: appearance.colorOf(index) })),
)

function draw(size: Size): Plot {
  const rangeOf = (key: 'elements' | 'time') =>
    padded(
      extent(
        points.value.map((point) => point[key]),
        true,
      ) ?? [1, 10],
      true,
      0.06,
    )
  const result = plot(
    size,
    { range: rangeOf('elements'), unit: 'count', isLog: true },
    { range: rangeOf('time'), unit: 'nanoseconds', isLog: true },
    appearance.theme,
  )
  const marks = legend.value.map(({ label, color }) => {
    const own = points.value.filter(({ name }) => name === label)
    const [sizes, times] = [own.map(({ elements }) => elements), own.map(({ time }) => time)]
    return { ...dots(placed(result, sizes, times), color, 7), opacity: 0.85 }
  })
  return { ...result, shapes: [...result.shapes, ...marks.reverse()] }
}

function nearest({ x, y }: Plot, pointer: Pointer) {
  const distance = ({ elements, time }: (typeof points.value)[0]) =>
    Math.hypot(x(elements) - pointer.x, y(time) - pointer.y)
  return points.value.toSorted((a, b) => distance(a) - distance(b)).slice(0, 1)
}

async function table() {
  const all = pointsOf(await props.allRows())
  const rows = all.map(({ name, shapes, elements, time }) => [name, shapes, elements, time])
  return [['name', 'shapes', 'elements', 'mean_ns'], ...rows]
}
</script>

<template>
  <ChartCard
    :title="$t('profile.shapeChart')"
    :note="$t('profile.shapeChartHelp')"
    :draw
    :legend
    :table
  >
    <template #default="{ plot: drawn, pointer }">
      <circle
        v-for="{ elements, time } in nearest(drawn, pointer)"
        :key="time"
        :cx="drawn.x(elements)"
        :cy="drawn.y(time)"
        r="6"
        fill="none"
        stroke="currentColor"
      />
    </template>
    <template #tooltip="{ plot: drawn, pointer }">
      <div v-for="point in nearest(drawn, pointer)" :key="point.time" class="point">
        <b>{{ point.name }}</b>
        <p class="muted">{{ point.shapes }}</p>
        {{ formatCount(point.count) }} × {{ formatNanoseconds(point.time) }}
      </div>
    </template>
  </ChartCard>
</template>

<style scoped>
.point {
  max-width: 380px;
  overflow-wrap: anywhere;
}
</style>
