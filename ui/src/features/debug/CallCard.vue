<script setup lang="ts">
/** One call: what it took and gave, and the tensor that is chosen among those. */
import { ArrowLeftRight, Eye } from '@lucide/vue'
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import IconButton from '@/components/IconButton.vue'
import OperatorLinks from '@/features/navigation/OperatorLinks.vue'
import { useDebugSettings } from './settings'
import TensorCard from './TensorCard.vue'
import TensorList from './TensorList.vue'
import { keyOf, oddities } from './texts'
import type { Frame } from './useDumps'

const { call } = defineProps<{ frame: Frame; call: Schemas['CallDetails'] }>()
const [router, settings] = [useRouter(), useDebugSettings()]

const tensor = computed(() => {
  const outputs = call.tensors.filter(({ side }) => side === 'output')
  return (
    call.tensors.find((one) => keyOf(one) === settings.tensor) ??
    outputs.find((one) => oddities(one).length) ??
    outputs.at(0) ??
    call.tensors.at(0)
  )
})
</script>

<template>
  <section class="card" :aria-label="$t('debug.call')">
    <header class="row">
      <h3 class="clipped at-start" :title="call.name">
        <bdi>{{ call.name }}</bdi>
      </h3>
      <span class="chip">{{ $t(`phases.${call.phase}`) }}</span>
      <span v-if="call.has_overflow_record" class="chip danger">{{
        $t('conditions.operator_overflow')
      }}</span>
      <code class="grow muted clipped" :title="call.settings">
        {{ call.settings ? `${call.type}(${call.settings})` : call.type }}
      </code>
      <OperatorLinks :from="{ tab: 'debug', name: frame.name }" :operator="call" />
      <IconButton
        v-if="call.twin"
        :icon="ArrowLeftRight"
        :label="$t(call.phase === 'forward' ? 'debug.toBackward' : 'debug.toForward')"
        @click="settings.select(call.twin)"
      />
      <IconButton
        :icon="Eye"
        :label="$t('debug.watch')"
        @click="router.push(settings.to('watchpoints', { watch: call.name }))"
      />
    </header>
    <TensorList
      class="tensors"
      :tensors="call.tensors"
      :users="call.users"
      :chosen="tensor && keyOf(tensor)"
      @choose="settings.select(call.name, $event)"
      @follow="settings.select"
    />
    <TensorCard v-if="tensor" :frame :call="call.name" :tensor />
  </section>
</template>

<style scoped>
header {
  flex: none;
  height: 36px;
  padding: 0 6px 0 12px;
}
.tensors {
  max-height: 30%;
}
</style>
