<script setup lang="ts">
/** From an operator to its node, its time and its tensors, where its run has those. */
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import { useRequest } from '@/api/useRequest'
import { operatorsIn, titleOf, type Source } from './operators'
import { spellings, spells } from './places'
import { useSources } from './useSources'

const props = defineProps<{ from: Source; operator: { name: string; type: string } }>()
const [sources, target] = [useSources(), useLinks()]

const MOST_SOURCES = 4

const asked = computed(() => ({
  texts: spellings(props.operator),
  others: sources
    .of(sources.runOf(props.from))
    .filter(({ tab }) => tab !== props.from.tab)
    .slice(0, MOST_SOURCES),
}))

async function firstIn(source: Source, texts: string[], signal: AbortSignal) {
  for (const [at, text] of texts.entries()) {
    const isType = at === texts.length - 1
    const hits = await operatorsIn(source, text, signal)
    const hit = hits.find(({ name }) => isType || spells(text, name))
    if (hit) return [{ source, hit, names: isType ? 'typeLinks' : 'operatorLinks' }]
  }
  return []
}

const { data } = useRequest(
  () => asked.value,
  () => [],
  async ({ texts, others }, signal) => ({
    name: texts[0],
    found: (await Promise.all(others.map((one) => firstIn(one, texts, signal)))).flat(),
  }),
)
</script>

<template>
  <p v-if="data?.found.length && data.name === asked.texts[0]" class="row">
    <RouterLink
      v-for="{ source, hit, names } in data.found"
      :key="hit.link"
      class="link"
      :title="`${hit.name} · ${titleOf(source)}`"
      :to="target(hit.link)"
    >
      {{ $t(`${names}.${source.tab}`) }}
    </RouterLink>
  </p>
</template>

<style scoped>
p {
  flex: none;
  flex-wrap: wrap;
  gap: 2px 16px;
}
</style>
