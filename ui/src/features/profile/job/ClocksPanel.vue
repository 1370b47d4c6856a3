<script setup lang="ts">
import { RouterLink } from 'vue-router'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatNanoseconds } from '@/lib/format'
import { PART_COLORS } from '../palette'
import { useProfileRequest, useProfiles, type JobFacts } from '../useProfiles'
import { jobColumn, useRankLink } from './useJob'

const { facts } = defineProps<{ facts: JobFacts }>()

const [profiles, linkTo] = [useProfiles(), useRankLink(() => facts)]
const { data, error } = useProfileRequest(
  () => ({ name: profiles.chosen.name }),
  (query, signal) => body(api.GET('/api/job/clocks', { params: { query }, signal })),
)
const columns = () => [
  jobColumn('rank', 'step', { isNumber: false }),
  jobColumn('offset_ns', 'time', { text: (time: number) => formatNanoseconds(time, 7) }),
  jobColumn('drift_ppm', 'value'),
  jobColumn('uncertainty_ns', 'time'),
  jobColumn('late_ns', 'time', { bar: PART_COLORS.communication }),
  jobColumn('shared', 'step'),
]
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <p class="muted">{{ $t('job.clockHelp', [facts.ranks[0]]) }}</p>
    <LocalTable
      v-if="data"
      class="fills"
      :title="$t('profileViews.clocks')"
      :columns="columns()"
      :rows="data.clocks"
      sortable
    >
      <template #first="{ row }">
        <RouterLink class="link" :to="linkTo(Number(row.rank))">
          {{ $t('job.rank', [row.rank]) }}
        </RouterLink>
      </template>
    </LocalTable>
  </PanelPage>
</template>
