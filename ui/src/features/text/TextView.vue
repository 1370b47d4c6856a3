<script setup lang="ts">
import SeriesGrid from '@/components/SeriesGrid.vue'
import TextCard from './TextCard.vue'
</script>

<template>
  <SeriesGrid v-slot="{ card }" kind="text" :card-width="420" :card-height="290">
    <TextCard v-bind="card" />
  </SeriesGrid>
</template>
