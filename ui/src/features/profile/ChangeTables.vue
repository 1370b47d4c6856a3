<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { column, shown } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatShare } from '@/lib/format'
import { choiceParameter, offeredChoice } from '@/state/address'
import FigureTiles from '@/components/FigureTiles.vue'
import { changeColor } from './palette'
import { useProfileSettings } from './settings'
import { useProfileRequest, useProfiles } from './useProfiles'

const props = defineProps<{ baseline: string }>()

const LISTS = ['operators', 'modules', 'kernels'] as const

const { t } = useI18n()
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const { data, error } = useProfileRequest(
  () => ({
    ...profiles.chosen,
    baseline: props.baseline,
    baseline_first: settings.baselineSteps?.[0],
    baseline_last: settings.baselineSteps?.[1],
  }),
  (query, signal) => body(api.GET('/api/profile/difference', { params: { query }, signal })),
)
const offered = computed(() => LISTS.filter((name) => data.value?.[name].length))
const list = offeredChoice(choiceParameter('profile.list', LISTS), offered)

const tiles = computed(() => {
  const step = data.value?.step
  const share = step?.old_ns ? formatShare(Math.abs(step.change_ns) / step.old_ns) : ''
  const note = step?.change_ns
    ? t(step.change_ns > 0 ? 'difference.longer' : 'difference.shorter', [share])
    : ''
  return [
    { label: t('difference.old'), value: shown('time', step?.old_ns) },
    { label: t('difference.new'), value: shown('time', step?.new_ns) },
    { label: t('profileColumns.change_ns'), value: shown('change', step?.change_ns), note },
  ]
})
const columns = computed(() => [
  column('name', 'text'),
  column('old_ns', 'time'),
  column('new_ns', 'time'),
  column('change_ns', 'change', { bar: changeColor }),
  column('old_count', 'value'),
  column('new_count', 'value'),
])
const parts = computed(() =>
  data
    .value!.split.filter((part) => part.old_ns || part.new_ns)
    .map((part) => ({ ...part, name: t(`parts.${part.name}`) })),
)
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <FigureTiles v-if="data.step" :tiles />
      <LocalTable v-if="parts.length" :title="$t('difference.parts')" :columns :rows="parts" />
      <LocalTable
        v-if="list"
        class="fills"
        :title="$t('difference.causes')"
        :columns
        :rows="data[list]"
        sortable
      >
        <template #controls>
          <SegmentedControl
            v-model="list"
            :label="$t('profile.groupBy')"
            :choices="offered"
            names="profileViews"
          />
          <span class="muted">{{ $t('difference.causes') }}</span>
        </template>
      </LocalTable>
    </template>
  </PanelPage>
</template>
