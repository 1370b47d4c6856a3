<script setup lang="ts">
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { ref } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import DataCard from '@/components/DataCard.vue'
import IconButton from '@/components/IconButton.vue'
import { formatCount, formatTime } from '@/lib/format'

const props = defineProps<{ run: string; tag: string }>()
const isFull = defineModel<boolean>('full')

const PAGE = 20

const skip = ref(0)
const { data, error } = useRequest(
  () => ({ run: props.run, tag: props.tag, skip: skip.value, limit: PAGE }),
  () => [props.run],
  (query, signal) => body(api.GET('/api/texts', { params: { query }, signal })),
)
</script>

<template>
  <DataCard v-model:full="isFull" :title="tag" :run :is-loading="!data" :error>
    <ul :key="skip" tabindex="0">
      <li v-for="(entry, index) in data?.entries" :key="index">
        <p class="row muted figure">
          {{ $t('common.atStep', [formatCount(entry.step)]) }}
          <span v-if="entry.is_superseded" class="chip warning">{{ $t('common.superseded') }}</span>
          <span class="grow" />
          {{ formatTime(entry.wall_time) }}
        </p>
        <pre>{{ entry.text }}</pre>
      </li>
    </ul>
    <footer v-if="data && data.total > PAGE" class="row muted figure">
      <IconButton
        :icon="ChevronLeft"
        :label="$t('text.newer')"
        :disabled="!skip"
        @click="skip -= PAGE"
      />
      {{ $t('text.page', [skip + 1, skip + data.entries.length, formatCount(data.total)]) }}
      <IconButton
        :icon="ChevronRight"
        :label="$t('text.older')"
        :disabled="skip + PAGE >= data.total"
        @click="skip += PAGE"
      />
    </footer>
  </DataCard>
</template>

<style scoped>
ul {
  flex: 1;
  overflow: auto;
}
li {
  padding: 6px 12px 8px;
  border-top: 1px solid var(--grid);
}
p,
footer {
  font-size: 12px;
}
pre {
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
footer {
  justify-content: center;
  border-top: 1px solid var(--border);
}
</style>
