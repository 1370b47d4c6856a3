<script setup lang="ts">
/** A profile or a dump, at the one of its steps that is nearest to a chart's. */
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { useImport } from '@/api/useImport'
import { useLinks } from '@/api/useLinks'
import { formatCount } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import type { Source } from './operators'
import { inTab } from './places'

const { source, step } = defineProps<{ source: Source; step: number }>()
const target = useLinks()
const { facts } = useImport(
  source.tab === 'profile' ? 'profile' : 'dump',
  () => source.name,
  () => '',
)

const nearest = computed((): number | undefined => {
  const steps =
    facts.value && ('steps' in facts.value ? facts.value.steps : facts.value.ranks[0]?.steps)
  return steps?.[nearestIndex(steps, step)]
})
const link = computed(() => {
  const [name, at] = [source.name, nearest.value]
  return source.tab === 'profile'
    ? inTab('profile', { name, steps: at === undefined ? at : `${at}~${at}` })
    : inTab('debug', { dump: name, step: at })
})
</script>

<template>
  <RouterLink :to="target(link)" :title="source.name">
    {{ $t(`tabs.${source.tab}`) }}
    <span v-if="nearest !== undefined && nearest !== step" class="muted clipped">
      {{ $t('palette.nearest', [formatCount(nearest)]) }}
    </span>
  </RouterLink>
</template>
