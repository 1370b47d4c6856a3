<script setup lang="ts">
/** A slice of one of two tensors, or of their difference. */
import { watchEffect } from 'vue'
import { api, body } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import TensorPlane from '@/features/tensors/TensorPlane.vue'
import { useDivergenceSettings } from './settings'
import { useComparison, useComparisonRequest } from './useComparison'

const props = defineProps<{
  part: 'target' | 'golden' | 'difference'
  position: number
  tensor: number
  isHeat: boolean
}>()
const emit = defineEmits<{ sliced: [slice: string | undefined] }>()

const [settings, comparison] = [useDivergenceSettings(), useComparison()]
const { data: plane, error } = useComparisonRequest(
  () => {
    const { part, position, tensor, isHeat: overview } = props
    const slice = settings.slice || undefined
    return comparison.frame && { ...comparison.frame, part, position, tensor, overview, slice }
  },
  (query, signal) => body(api.GET('/api/comparison/tensor', { params: { query }, signal })),
)
watchEffect(() => emit('sliced', error.value ? undefined : (plane.value?.slice ?? '')))
</script>

<template>
  <DataCard :title="$t(`comparison.${part}`)" :is-loading="false">
    <TensorPlane :plane :error :is-heat />
  </DataCard>
</template>
