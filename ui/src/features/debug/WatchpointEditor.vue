<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed, ref } from 'vue'
import ChoiceList from '@/components/ChoiceList.vue'
import ModalDialog from '@/components/ModalDialog.vue'
import { toggled } from '@/lib/names'
import { useUndo } from '@/state/undo'
import { parameterLabel } from './texts'
import { scopesAround } from './tree'
import { useCalls } from './useDumps'
import { useWatchpoints, type Watchpoint } from './useWatchpoints'

const props = defineProps<{ watchpoint: Watchpoint; refusal?: string }>()
const emit = defineEmits<{ save: [watchpoint: Watchpoint]; close: [] }>()

const TARGETS = ['tensor', 'weight', 'gradient', 'activation']

const [watchpoints, { data: step }] = [useWatchpoints(), useCalls()]
const draft = ref({ ...props.watchpoint })
const values = ref<Record<string, number | ''>>({ ...props.watchpoint.parameters })
const parameters = computed(() => watchpoints.conditions.get(draft.value.condition)!.parameters)
const conditionsOf = (target: string) =>
  [...watchpoints.conditions.values()].filter((one) => one.target === target)
const nodes = computed(() => [
  ...new Set(step.value?.calls.flatMap(({ scope, name }) => [...scopesAround(scope), name])),
])

const input = computed(() => JSON.stringify([draft.value, values.value]))
const initialInput = input.value

const undo = useUndo()

function removeNode(node: string) {
  undo.ignoreSecondClick()
  draft.value.nodes = toggled(draft.value.nodes, node)
}

function submit() {
  const given = parameters.value.flatMap(({ name }) => {
    const value = values.value[name]
    return typeof value === 'number' ? [[name, value]] : []
  })
  emit('save', { ...draft.value, parameters: Object.fromEntries(given) })
}
</script>

<template>
  <ModalDialog
    :title="$t('watch.one')"
    sheet
    :has-unsaved-input="input !== initialInput"
    @close="emit('close')"
  >
    <form class="stack" @submit.prevent="submit">
      <div class="pairs">
        <label for="condition" class="muted">{{ $t('watch.condition') }}</label>
        <select id="condition" v-model="draft.condition" class="field" @change="draft.types = []">
          <optgroup v-for="target in TARGETS" :key="target" :label="$t(`watchTargets.${target}`)">
            <option v-for="{ name } in conditionsOf(target)" :key="name" :value="name">
              {{ $t(`conditions.${name}`) }}
            </option>
          </optgroup>
        </select>
        <template v-for="{ name, default: usual } in parameters" :key="name">
          <label :for="name" class="muted">{{ parameterLabel(name) }}</label>
          <input
            :id="name"
            v-model="values[name]"
            class="field"
            type="number"
            step="any"
            :placeholder="String(usual ?? $t('watch.off'))"
          />
        </template>
      </div>
      <p v-if="parameters.length > 1" class="muted">{{ $t('watch.anyOf') }}</p>
      <label class="row"
        ><input v-model="draft.is_lenient" type="checkbox" />{{ $t('watch.lenient') }}</label
      >
      <h3>{{ $t('watch.nodes') }}</h3>
      <p class="row chosen">
        <span v-if="!draft.nodes.length" class="muted">{{
          draft.types.join(', ') || $t('watch.allNodes')
        }}</span>
        <button
          v-for="node in draft.nodes"
          :key="node"
          type="button"
          class="chip accent"
          @click="removeNode(node)"
        >
          {{ node }}<X />
        </button>
      </p>
      <ChoiceList
        v-model="draft.nodes"
        :options="nodes"
        :label="$t('debug.searchCalls')"
        multiple
      />
      <p v-if="refusal" class="error" role="alert" lang="en">{{ refusal }}</p>
      <p>
        <button class="button">{{ $t('watch.save') }}</button>
      </p>
    </form>
  </ModalDialog>
</template>

<style scoped>
.pairs {
  grid-template-columns: 190px minmax(0, 1fr);
  align-items: center;
  row-gap: 6px;
}
.chosen {
  flex-wrap: wrap;
  gap: 4px;
}
</style>
