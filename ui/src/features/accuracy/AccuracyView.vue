<script setup lang="ts">
import DiffPanel from './diff/DiffPanel.vue'
import DivergencePanel from './divergence/DivergencePanel.vue'
import GradientsPanel from './gradients/GradientsPanel.vue'
import OperatorsPanel from './operators/OperatorsPanel.vue'
import { useAccuracySettings } from './settings'

const PANELS = {
  divergence: DivergencePanel,
  operators: OperatorsPanel,
  gradients: GradientsPanel,
  diff: DiffPanel,
}

const settings = useAccuracySettings()
</script>

<template>
  <component :is="PANELS[settings.view]" />
</template>
