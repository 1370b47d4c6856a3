<script setup lang="ts">
import { computed } from 'vue'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatValue } from '@/lib/format'
import { choiceParameter } from '@/state/address'
import { PART_COLORS } from '../palette'
import { useProfileRequest, useProfiles, type JobFacts } from '../useProfiles'
import LinkMatrix from './LinkMatrix.vue'
import { jobColumn } from './useJob'

defineProps<{ facts: JobFacts }>()

const LISTS = ['collectives', 'groups', 'links'] as const

const [profiles, list] = [useProfiles(), choiceParameter('profile.list', LISTS)]
const { data, error } = useProfileRequest(
  () => profiles.chosen,
  (query, signal) => body(api.GET('/api/job/communication', { params: { query }, signal })),
)
const columns = computed(() => {
  const times = [
    jobColumn('count', 'value'),
    jobColumn('wait_ns', 'time', { bar: PART_COLORS.idle }),
    jobColumn('transfer_ns', 'time', { bar: PART_COLORS.communication }),
  ]
  return {
    collectives: [
      jobColumn('kind', 'text'),
      jobColumn('group', 'text'),
      jobColumn('size', 'bytes'),
      ...times,
      jobColumn('exposed_ns', 'time'),
      jobColumn('bandwidth', 'speed'),
      jobColumn('last_rank', 'step'),
      jobColumn('reported_wait_ns', 'time'),
      jobColumn('reported_transit_ns', 'time'),
    ],
    groups: [
      jobColumn('name', 'text'),
      jobColumn('kinds', 'list'),
      ...times,
      jobColumn('slowness', 'value', { text: (ratio: number) => `${formatValue(ratio, 2)}×` }),
    ],
    links: [
      jobColumn('transport', 'text'),
      jobColumn('source', 'step'),
      jobColumn('target', 'step'),
      jobColumn('size', 'bytes'),
      jobColumn('time_ns', 'time'),
      jobColumn('bandwidth', 'speed', { bar: PART_COLORS.communication }),
      jobColumn('is_slow', 'flag'),
    ],
  }[list.value]
})
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <SegmentedControl v-model="list" :label="$t('job.list')" :choices="LISTS" names="jobLists" />
      <p v-if="list !== 'links'" class="muted">{{ $t('job.means') }}</p>
      <p v-if="list === 'links' && !data.links.length" class="muted">{{ $t('job.noLinks') }}</p>
      <div v-else class="fills both">
        <LinkMatrix v-if="list === 'links'" :links="data.links" />
        <LocalTable :title="$t(`jobLists.${list}`)" :columns :rows="data[list]" sortable />
      </div>
    </template>
  </PanelPage>
</template>

<style scoped>
.segments {
  align-self: start;
}
.both {
  display: flex;
  gap: 12px;
  min-height: 0;
}
.both > * {
  flex: 1;
  min-width: 0;
}
</style>
