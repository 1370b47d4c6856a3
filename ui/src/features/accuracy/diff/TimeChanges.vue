<script setup lang="ts">
/** How long a step takes in each run, and where the profiles say that the change went. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import { useLinks } from '@/api/useLinks'
import { column, shown } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import FigureTiles from '@/components/FigureTiles.vue'
import { changeColor } from '@/features/profile/palette'

const OPERATORS = 5

const { time } = defineProps<{ time: Schemas['TimeChange'] }>()
const [{ t }, target] = [useI18n(), useLinks()]

const tiles = computed(() => [
  { label: t('diff.stepOf', [t('diff.target')]), value: shown('time', time.step_ns) },
  { label: t('diff.stepOf', [t('diff.golden')]), value: shown('time', time.golden_step_ns) },
])
const rowsOf = (operatorCount?: number) => [
  ...time
    .profile!.split.filter((one) => one.change_ns)
    .map((one) => ({ ...one, name: t(`parts.${one.name}`) })),
  ...time.profile!.operators.slice(0, operatorCount),
]
const columns = computed(() => [
  column('name', 'text'),
  column('new_ns', 'time', { title: t('diff.target') }),
  column('old_ns', 'time', { title: t('diff.golden') }),
  column('change_ns', 'change', { bar: changeColor }),
])
</script>

<template>
  <div class="stack">
    <FigureTiles v-if="time.step_ns" :tiles />
    <LocalTable
      v-if="time.profile"
      :title="$t('diff.time')"
      :columns
      :rows="rowsOf(OPERATORS)"
      :all-rows="rowsOf"
    >
      <template #controls>
        <h3>{{ $t('diff.time') }}</h3>
        <RouterLink class="link" :to="target(time.link!)">{{ $t('findings.show') }}</RouterLink>
      </template>
    </LocalTable>
  </div>
</template>
