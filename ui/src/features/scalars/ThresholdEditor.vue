<script setup lang="ts">
import { Bell, X } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useUndo } from '@/state/undo'
import { useScalarSettings, type Chart } from './settings'
import { describe, type Threshold } from './thresholds'

const props = defineProps<{ chart: Chart }>()
const [settings, undo, { t }] = [useScalarSettings(), useUndo(), useI18n()]

const when = ref<Threshold[1]>('any')
const side = ref<Threshold[2]>('>')
const limit = ref<number | ''>('')
const rules = computed(() => settings.thresholds.filter(([tag]) => props.chart.includes(tag)))

function remove(...gone: Threshold[]) {
  settings.thresholds = settings.thresholds.filter(
    (rule) => !gone.map(String).includes(String(rule)),
  )
}

const removeWithUndo = (rule: Threshold) =>
  undo.perform(t('undo.threshold'), () => {
    remove(rule)
    return () => {
      remove(rule)
      settings.thresholds = [...settings.thresholds, rule]
    }
  })

function add() {
  const added = props.chart.map((tag): Threshold => [
    tag,
    when.value,
    side.value,
    Number(limit.value),
  ])
  remove(...added)
  settings.thresholds = [...settings.thresholds, ...added]
  limit.value = ''
}
</script>

<template>
  <PopoverPanel :title="$t('thresholds.title')">
    <template #trigger>
      <IconButton :icon="Bell" :label="$t('thresholds.button')" :pressed="rules.length > 0" />
    </template>
    <form class="row" @submit.prevent="add">
      <select v-model="when" class="field" :aria-label="$t('thresholds.when')">
        <option v-for="value in ['any', 'last']" :key="value" :value>
          {{ $t(`thresholds.${value}`) }}
        </option>
      </select>
      <select v-model="side" class="field" :aria-label="$t('thresholds.side')">
        <option value=">">{{ $t('thresholds.above') }}</option>
        <option value="<">{{ $t('thresholds.below') }}</option>
      </select>
      <input
        v-model="limit"
        class="field"
        type="number"
        step="any"
        required
        :aria-label="$t('common.value')"
      />
      <button class="button">{{ $t('thresholds.add') }}</button>
    </form>
    <p v-for="rule in rules" :key="String(rule)" class="row">
      <span class="grow clipped"
        >{{ rule[0] }}: {{ $t(`thresholds.${rule[1]}`) }} {{ describe(rule) }}</span
      >
      <IconButton :icon="X" :label="$t('thresholds.remove')" @click="removeWithUndo(rule)" />
    </p>
  </PopoverPanel>
</template>

<style scoped>
input {
  width: 90px;
}
</style>
