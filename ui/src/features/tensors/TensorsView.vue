<script setup lang="ts">
import { computed } from 'vue'
import RunSwatch from '@/components/RunSwatch.vue'
import ViewLayout from '@/components/ViewLayout.vue'
import { textParameter } from '@/state/address'
import { useTags } from '@/state/tags'
import TensorInspector from './TensorInspector.vue'

const tags = useTags()
const wantedTag = textParameter('tensor')
const wantedRun = textParameter('tensor.run')
const slice = textParameter('slice')

const among = (choices: string[], wanted: string) =>
  choices.includes(wanted) ? wanted : choices[0]
const tag = computed({
  get: () => among(tags.of('tensor'), wantedTag.value),
  set(chosen) {
    slice.value = '' // Another tensor has another shape.
    wantedTag.value = chosen
  },
})
const runs = computed(() => tags.runsWith('tensor', tag.value))
const run = computed({
  get: () => among(runs.value, wantedRun.value),
  set: (chosen) => (wantedRun.value = chosen),
})
</script>

<template>
  <ViewLayout kind="tensor">
    <template #toolbar>
      <select v-model="tag" class="field" :aria-label="$t('common.tag')">
        <option v-for="value in tags.of('tensor')" :key="value" :value>{{ value }}</option>
      </select>
      <label class="row">
        <RunSwatch :run />
        <select v-model="run" class="field" :aria-label="$t('common.run')">
          <option v-for="value in runs" :key="value" :value>{{ value }}</option>
        </select>
      </label>
      <div id="tensor-controls" class="controls" />
    </template>
    <TensorInspector :key="JSON.stringify([run, tag])" v-model:slice="slice" :run :tag />
  </ViewLayout>
</template>

<style scoped>
select {
  max-width: 240px;
}
.controls {
  display: contents;
}
</style>
