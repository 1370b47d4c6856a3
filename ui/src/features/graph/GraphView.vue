<script setup lang="ts">
import { X } from '@lucide/vue'
import { refDebounced } from '@vueuse/core'
import { computed, toRef, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import SearchInput from '@/components/SearchInput.vue'
import { formatCount } from '@/lib/format'
import DifferenceList from './DifferenceList.vue'
import GraphStage from './GraphStage.vue'
import { overlayName } from './legend'
import PrecisionList from './PrecisionList.vue'
import SearchHits from './SearchHits.vue'
import { useGraphSettings } from './settings'
import { useChoices } from './useChoices'
import { usePicture } from './usePicture'

const TYPING_MS = 150

const { t } = useI18n()
const settings = useGraphSettings()
const choices = useChoices()
const { labels, label, otherLabel, current, baseline, isOld, drawn } = choices
const query = refDebounced(toRef(settings, 'query'), TYPING_MS)
const hits = useTemplateRef('hits')

const { shown, error, isBusy } = usePicture(
  () =>
    drawn.value && {
      graph: drawn.value,
      bookkeeping: settings.hasBookkeeping,
      open: settings.open,
      reveal: settings.wanted,
      around: settings.around,
      hops: Math.round(settings.hops),
      overlay: settings.overlay,
      profile: settings.profile || undefined,
      query: query.value,
      upstream: settings.upstream ? settings.selected : undefined,
      downstream: settings.downstream ? settings.selected : undefined,
      precision: settings.showsPrecision,
      against: isOld.value ? current.value : baseline.value,
      is_old: isOld.value,
    },
)
/** The last picture stays while the next is made, but not if it is of another graph. */
const key = computed(() => JSON.stringify(drawn.value))
const own = computed(() =>
  JSON.stringify(shown.value?.asked.graph) === key.value ? shown.value : undefined,
)
const answer = computed(() => own.value?.picture.answer)

const chosenFunction = computed({
  get: () => (settings.functions[0] ?? answer.value?.summary.function) || t('graph.main'),
  set: (name) => {
    settings.functions = [name === t('graph.main') ? '' : name]
    settings.side = 'new'
    settings.forgetItems()
  },
})
const functions = computed(() => (isOld.value ? [] : (answer.value?.summary.functions ?? [])))

/** Boxes that are no scopes are numbered anew, so the open ones are found again from the selection. */
function switchBookkeeping() {
  const open = own.value?.picture.items
  const isStable = (id?: number) =>
    !['repeat', 'block', 'part'].includes(open?.get(id ?? -1)?.form ?? '')
  settings.open = settings.open?.filter((id) => open?.has(id) && isStable(id))
  if (!isStable(settings.selected)) settings.selected = undefined
  settings.wanted = settings.selected
  settings.hasBookkeeping = !settings.hasBookkeeping
}
</script>

<template>
  <EmptyState v-if="choices.error.value" :title="choices.error.value" />
  <EmptyState
    v-else-if="!labels.length && choices.isLoading.value"
    :title="$t('common.loading')"
    busy
  />
  <EmptyState v-else-if="!labels.length" :title="$t('graph.none')">
    <CodeBlock code="record.add_graph(network, example_input)" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <ChoiceButton v-model="label" :options="labels" :label="$t('graph.model')" />
      <ChoiceButton
        v-if="functions.length || settings.functions.length"
        v-model="chosenFunction"
        :options="[$t('graph.main'), ...functions]"
        :label="$t('graph.function')"
      />
      <SearchInput
        v-model="settings.query"
        :label="$t('graph.search')"
        :title="$t('graph.searchHelp')"
        @keydown.enter="hits?.step($event.shiftKey ? -1 : 1)"
      />
      <label class="row muted">
        {{ $t('graph.colorBy') }}
        <select v-model="settings.overlay" class="field">
          <option
            v-for="name in ['', ...(shown?.picture.answer.overlays ?? [])]"
            :key="name"
            :value="name"
          >
            {{ overlayName(name) }}
          </option>
        </select>
      </label>
      <span class="row">
        <button
          class="button"
          :title="$t('graph.bookkeepingHelp')"
          :aria-pressed="settings.hasBookkeeping"
          @click="switchBookkeeping"
        >
          {{ $t('graph.bookkeeping') }}
        </button>
        <button
          class="button"
          :title="$t('graph.precisionHelp')"
          :aria-pressed="settings.showsPrecision"
          @click="settings.showsPrecision = !settings.showsPrecision"
        >
          {{ $t('graph.precision') }}
        </button>
        <ChoiceButton
          v-if="labels.length > 1"
          v-model="otherLabel"
          :options="labels"
          :label="$t('graph.against')"
        />
        <IconButton
          v-if="baseline"
          :icon="X"
          :label="$t('graph.stopComparing')"
          @click="otherLabel = ''"
        />
      </span>
    </div>
    <EmptyState
      v-if="!drawn"
      :title="choices.isLoading.value ? $t('common.loading') : $t('graph.gone', [settings.run])"
    />
    <PendingState v-else-if="!own" :error />
    <GraphStage
      v-else
      :key
      :shown="own"
      :title="isOld ? otherLabel : label"
      @open-function="chosenFunction = $event"
    >
      <template #banner>
        <div class="banner row">
          <span v-if="error" class="chip danger" role="alert">{{ error }}</span>
          <span v-if="isBusy" class="chip late">{{ $t('graph.layingOut') }}</span>
          <span v-if="settings.around !== undefined" class="row floating">
            <label class="row">
              {{ $t('graph.hops') }}
              <input
                v-model.number.lazy="settings.hops"
                class="field"
                type="number"
                min="1"
                max="20"
              />
            </label>
            <span v-if="answer?.left_out" class="chip warning">{{
              $t('graph.leftOut', [formatCount(answer.left_out)])
            }}</span>
            <button class="link" @click="settings.reveal(settings.selected ?? settings.around)">
              {{ $t('graph.whole') }}
            </button>
          </span>
        </div>
      </template>
      <template #lists>
        <SearchHits v-if="query" ref="hits" :graph="drawn" :query />
        <PrecisionList v-if="settings.showsPrecision" :graph="drawn" />
        <DifferenceList v-if="baseline && current" :baseline :current />
      </template>
    </GraphStage>
  </template>
</template>

<style scoped>
.search {
  flex: 1 1 130px;
  max-width: 300px;
}
select {
  max-width: 160px;
  color: var(--text);
}
.banner {
  position: absolute;
  top: 12px;
  left: 12px;
  max-width: calc(100% - 24px);
}
.banner .floating {
  z-index: auto;
  gap: 12px;
  padding: 5px 12px;
  box-shadow: none;
}
.banner input {
  width: 56px;
}
.banner .danger {
  flex: initial;
  height: auto;
  white-space: normal;
}
/* Most layouts are done before anyone could read this. */
.late {
  animation: appear 0.3s step-end;
}
@keyframes appear {
  from {
    opacity: 0;
  }
}
</style>
