<script setup lang="ts">
/** One side: a run or a file in its folder, and which of its curves. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import ChoiceButton from '@/components/ChoiceButton.vue'
import { useSelection } from '@/state/selection'
import { useDiffSettings, type Side } from './settings'

/** `logTags` are the curves that its log has, and `shown` is the one that was compared. */
const props = defineProps<{ side: Side; logTags?: string[]; shown?: string }>()

const [{ t }, selection, settings] = [useI18n(), useSelection(), useDiffSettings()]
const own = computed(() => settings[props.side])
const { data } = useRequest(
  () => ({ run: own.value.run }),
  () => [own.value.run],
  (query, signal) => body(api.GET('/api/diff/choices', { params: { query }, signal })),
)

const file = computed({
  get: () => own.value.file || t('diff.theRun'),
  set: (name) => (own.value.file = data.value?.files.includes(name) ? name : ''),
})
const tag = computed({
  get: () => own.value.tag || (props.shown ?? ''),
  set: (name) => (own.value.tag = name),
})
const tags = computed(() => (own.value.file ? props.logTags : data.value?.tags) ?? [])
</script>

<template>
  <div class="row" role="group" :aria-label="$t(`diff.${side}`)">
    <ChoiceButton v-model="own.run" :options="selection.byName" :label="$t(`diff.${side}`)" />
    <ChoiceButton
      v-if="data?.files.length || own.file"
      v-model="file"
      :options="[$t('diff.theRun'), ...(data?.files ?? [])]"
      :label="$t('diff.source')"
    />
    <ChoiceButton
      v-if="tags.length && !own.pattern"
      v-model="tag"
      :options="tags"
      :label="$t('diff.curve')"
    />
    <input
      v-if="data?.logs.includes(own.file)"
      v-model.lazy="own.pattern"
      class="field"
      spellcheck="false"
      :placeholder="$t('diff.pattern')"
      :aria-label="$t('diff.pattern')"
      :title="$t('diff.patternHelp')"
    />
  </div>
</template>

<style scoped>
div {
  flex-wrap: wrap;
}
input {
  width: 130px;
}
</style>
